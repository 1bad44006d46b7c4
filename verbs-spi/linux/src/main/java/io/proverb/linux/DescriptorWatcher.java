package io.proverb.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.proverb.verbs.Reactor;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Watches any number of native descriptors for one reactor, through an epoll instance that is
 * itself in the reactor's selector. It has no thread, and reporting allocates nothing. Like a
 * driver, it is entered by one thread at a time.
 */
public final class DescriptorWatcher implements AutoCloseable {
  private static final int EPOLL_CTL_ADD = 1;
  private static final int EPOLL_CTL_DEL = 2;
  private static final int EPOLL_CTL_MOD = 3;
  private static final int EPOLLIN = 1;

  /** Alone, this reports an error or a hang-up once, and nothing else. */
  private static final int EPOLLONESHOT = 1 << 30;

  // struct epoll_event is packed on x86-64 only.
  private static final long EVENT_DATA = Syscall.X86_64 ? 4 : 8;
  private static final long EVENT_BYTES = EVENT_DATA + Long.BYTES;
  private static final int BATCH = 64;

  private final NativeChannel epoll;
  private final Arena arena = Arena.ofAuto();
  private final MemorySegment events = arena.allocate(EVENT_BYTES * BATCH, 8);
  private final MemorySegment change = arena.allocate(EVENT_BYTES, 8);
  private @Nullable Watch[] watches = new Watch[64];
  private boolean closed;

  /**
   * Makes a watcher of nothing. It costs one descriptor.
   *
   * @param arrivals whether connections arrive on its descriptors: see {@link
   *     Reactor#watchArrivals}
   */
  public DescriptorWatcher(Reactor reactor, boolean arrivals) throws VerbsException {
    int original = (int) Syscall.EPOLL_CREATE1.require("watch descriptors", Syscall.O_CLOEXEC);
    try {
      epoll = NativeChannel.open(reactor, original);
    } finally {
      Syscall.close(original);
    }
    try {
      if (arrivals) {
        epoll.watchArrivals(this::report);
      } else {
        epoll.watch(this::report);
      }
    } catch (VerbsException e) {
      epoll.close();
      throw e;
    }
  }

  /**
   * Runs {@code onReadable} in the reactor for as long as the descriptor has input, an end or an
   * error. It may also run when there is nothing to read.
   */
  public Watch watch(int descriptor, Runnable onReadable) throws VerbsException {
    long result = control(EPOLL_CTL_ADD, descriptor, EPOLLIN);
    if (result < 0) {
      throw Errno.failure("watch a descriptor", result);
    }
    if (descriptor >= watches.length) {
      watches = Arrays.copyOf(watches, 2 * descriptor);
    }
    Watch watch = new Watch(descriptor, onReadable);
    watches[descriptor] = watch;
    return watch;
  }

  private long control(int operation, int descriptor, int interest) {
    change.set(JAVA_INT, 0, interest);
    change.set(JAVA_INT, EVENT_DATA, descriptor);
    return closed
        ? -Errno.EBADF
        : Syscall.EPOLL_CTL.call(epoll.descriptor(), operation, descriptor, change.address());
  }

  private void report() {
    long count = Syscall.EPOLL_WAIT.quick(epoll.descriptor(), events.address(), BATCH, 0);
    for (int i = 0; i < count && !closed; i++) {
      Watch watch = watches[events.get(JAVA_INT, i * EVENT_BYTES + EVENT_DATA)];
      if (watch != null && !watch.paused) {
        watch.onReadable.run();
      }
    }
  }

  /** Ends every watch, and leaves their descriptors open. */
  @Override
  public void close() {
    closed = true;
    epoll.close();
  }

  /** One watched descriptor. */
  public final class Watch {
    private final int descriptor;
    private final Runnable onReadable;
    private boolean paused;

    private Watch(int descriptor, Runnable onReadable) {
      this.descriptor = descriptor;
      this.onReadable = onReadable;
    }

    /** Stops the calls until {@link #resume}. */
    public void pause() {
      paused = true;
      modify(EPOLLONESHOT);
    }

    /** Undoes {@link #pause}. */
    public void resume() {
      paused = false;
      modify(EPOLLIN);
    }

    private void modify(int interest) {
      if (watches[descriptor] == this) {
        control(EPOLL_CTL_MOD, descriptor, interest);
      }
    }

    /** Ends the calls. It must come before the descriptor is closed. */
    public void cancel() {
      if (watches[descriptor] == this) {
        watches[descriptor] = null;
        control(EPOLL_CTL_DEL, descriptor, 0);
      }
    }
  }
}
