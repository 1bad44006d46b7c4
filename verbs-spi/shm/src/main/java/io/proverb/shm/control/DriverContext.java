package io.proverb.shm.control;

import io.proverb.linux.DescriptorWatcher;
import io.proverb.verbs.Reactor;
import io.proverb.verbs.VerbsException;
import java.util.LinkedHashSet;

/** What all parts of one driver share: its reactor, its identity and the list of what is open. */
public final class DriverContext {
  private final Reactor reactor;
  private final DescriptorWatcher incoming;
  private final DescriptorWatcher outgoing;
  private final SocketNamespace namespace;
  private final long id;
  private final LinkedHashSet<Resource> open = new LinkedHashSet<>();
  private volatile boolean closed;

  public DriverContext(Reactor reactor, SocketNamespace namespace, long id) throws VerbsException {
    this.reactor = reactor;
    this.namespace = namespace;
    this.id = id;
    incoming = new DescriptorWatcher(reactor, true);
    try {
      outgoing = new DescriptorWatcher(reactor, false);
    } catch (VerbsException e) {
      incoming.close();
      throw e;
    }
  }

  public Reactor reactor() {
    return reactor;
  }

  public SocketNamespace namespace() {
    return namespace;
  }

  /** The driver's random name, which is also the low half of its GID. */
  public long id() {
    return id;
  }

  /** Watches a socket on which peers call, so that it is heard even while nobody polls. */
  DescriptorWatcher.Watch watch(int socket, Runnable onReadable) throws VerbsException {
    return incoming.watch(socket, onReadable);
  }

  /** Watches a socket that this end dialled. Whoever waits for the answer polls for it. */
  DescriptorWatcher.Watch watchDialled(int socket, Runnable onReadable) throws VerbsException {
    return outgoing.watch(socket, onReadable);
  }

  /** Runs a task in the reactor, unless the driver is closed by then. */
  public void later(Runnable task) {
    reactor.execute(
        () -> {
          if (!closed) {
            task.run();
          }
        });
  }

  public void own(Resource resource) {
    open.add(resource);
  }

  public void disown(Resource resource) {
    open.remove(resource);
  }

  public boolean isClosed() {
    return closed;
  }

  public void checkOpen() {
    if (closed) {
      throw new IllegalStateException("the shm driver is closed");
    }
  }

  /** Closes what is open, newest first. */
  public void close() {
    closed = true;
    while (!open.isEmpty()) {
      open.removeLast().close();
    }
    incoming.close();
    outgoing.close();
  }
}
