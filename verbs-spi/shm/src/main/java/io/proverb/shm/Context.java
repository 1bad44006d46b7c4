package io.proverb.shm;

import io.proverb.linux.DescriptorWatcher;
import io.proverb.verbs.Reactor;
import io.proverb.verbs.VerbsException;
import java.util.LinkedHashSet;

/** What all parts of one driver share: its reactor, its identity and the list of what is open. */
final class Context {
  private final Reactor reactor;
  private final DescriptorWatcher watcher;
  private final MeetingPlace place;
  private final long id;
  private final LinkedHashSet<Resource> open = new LinkedHashSet<>();
  private volatile boolean closed;

  Context(Reactor reactor, MeetingPlace place, long id) throws VerbsException {
    this.reactor = reactor;
    this.place = place;
    this.id = id;
    watcher = new DescriptorWatcher(reactor);
  }

  Reactor reactor() {
    return reactor;
  }

  MeetingPlace place() {
    return place;
  }

  /** The driver's random name, which is also the low half of its GID. */
  long id() {
    return id;
  }

  DescriptorWatcher.Watch watch(int socket, Runnable onReadable) throws VerbsException {
    return watcher.watch(socket, onReadable);
  }

  /** Runs a task in the reactor, unless the driver is closed by then. */
  void later(Runnable task) {
    reactor.execute(
        () -> {
          if (!closed) {
            task.run();
          }
        });
  }

  void own(Resource resource) {
    open.add(resource);
  }

  void disown(Resource resource) {
    open.remove(resource);
  }

  boolean isClosed() {
    return closed;
  }

  void checkOpen() {
    if (closed) {
      throw new IllegalStateException("the shm driver is closed");
    }
  }

  /** Closes what is open, newest first. */
  void close() {
    closed = true;
    while (!open.isEmpty()) {
      open.removeLast().close();
    }
    watcher.close();
  }
}
