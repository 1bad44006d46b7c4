package io.proverb.netty;

import io.netty.channel.IoEvent;
import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoOps;
import io.netty.channel.IoRegistration;
import io.netty.util.concurrent.ThreadAwareExecutor;
import io.proverb.EventLoop;
import io.proverb.sockets.StreamProfile;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Drives Proverb from a Netty event loop, whose thread polls for completions itself.
 *
 * {@snippet :
 * var group = new MultiThreadIoEventLoopGroup(ProverbIoHandler.newFactory());
 * new Bootstrap().group(group).channel(ProverbSocketChannel.class);
 * }
 */
public final class ProverbIoHandler implements IoHandler {
  private static final Logger LOG = LoggerFactory.getLogger(ProverbIoHandler.class);

  /** Netty asks to be run at least this often. */
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(1);

  private final StreamProfile profile;
  private final ThreadAwareExecutor executor;
  private final EventLoop events;
  private final Set<Registration> registrations = new HashSet<>();
  private final Queue<Registration> resumed = new ArrayDeque<>();
  private boolean active;
  private long activeSinceNs;

  private ProverbIoHandler(StreamProfile profile, ThreadAwareExecutor executor) {
    this.profile = profile;
    this.executor = executor;
    this.events = profile.proverb().newEventLoop();
  }

  /** For groups whose channels use SMC-R with default settings. */
  public static IoHandlerFactory newFactory() {
    return newFactory(StreamProfile.standard());
  }

  /**
   * For groups whose channels use the given protocol and settings. A server's parent and child
   * groups must be on one Proverb instance.
   */
  public static IoHandlerFactory newFactory(StreamProfile profile) {
    return new IoHandlerFactory() {
      @Override
      public IoHandler newHandler(ThreadAwareExecutor executor) {
        return new ProverbIoHandler(profile, executor);
      }

      @Override
      public boolean isChangingThreadSupported() {
        return true;
      }
    };
  }

  @Override
  public int run(IoHandlerContext context) {
    Duration wait = Duration.ZERO;
    if (resumed.isEmpty() && context.canBlock()) {
      long delayNs = Math.max(0, context.delayNanos(System.nanoTime()));
      wait = delayNs < LONGEST_WAIT.toNanos() ? Duration.ofNanos(delayNs) : LONGEST_WAIT;
    }
    int handled = 0;
    try {
      handled = events.run(wait);
      // A flag that a handler left set would end every wait at once.
      var _ = Thread.interrupted();
      for (int left = resumed.size(); left > 0; left--, handled++) {
        resumed.remove().run();
      }
    } catch (Throwable e) {
      LOG.warn("unexpected failure in a Proverb event loop", e);
    }
    if (context.shouldReportActiveIoTime()) {
      context.reportActiveIoTime(active ? System.nanoTime() - activeSinceNs : 0);
    }
    active = false;
    return handled;
  }

  @Override
  public void wakeup() {
    if (!executor.isExecutorThread(Thread.currentThread())) {
      events.wakeUp();
    }
  }

  @Override
  public boolean isCompatible(Class<? extends IoHandle> type) {
    return ChannelHandle.class.isAssignableFrom(type);
  }

  @Override
  public IoRegistration register(IoHandle handle) {
    if (!(handle instanceof ChannelHandle channel)) {
      throw new IllegalArgumentException(
          "a Proverb event loop serves only ProverbSocketChannel and ProverbServerSocketChannel");
    }
    var registration = new Registration(channel);
    registrations.add(registration);
    return registration;
  }

  @Override
  public void prepareToDestroy() {
    List.copyOf(registrations).forEach(registration -> registration.handle.close());
  }

  @Override
  public void destroy() {
    events.close();
  }

  /** The one operation and event: go on with unfinished work, after the other channels' turn. */
  enum Resume implements IoOps, IoEvent {
    INSTANCE
  }

  /** One channel's place in this loop. It is used on the loop's thread alone. */
  final class Registration implements IoRegistration {
    private final ChannelHandle handle;
    private boolean queued;
    private volatile boolean valid = true;

    private Registration(ChannelHandle handle) {
      this.handle = handle;
    }

    StreamProfile profile() {
      return profile;
    }

    EventLoop events() {
      return events;
    }

    /** Ends the time that counts as waiting, by which a group decides how many threads it needs. */
    void markActive() {
      if (!active) {
        active = true;
        activeSinceNs = System.nanoTime();
      }
    }

    void resume() {
      if (!queued) {
        queued = true;
        resumed.add(this);
      }
    }

    private void run() {
      queued = false;
      if (valid) {
        handle.handle(this, Resume.INSTANCE);
      }
    }

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    public <T> T attachment() {
      return (T) this;
    }

    @Override
    public long submit(IoOps operation) {
      resume();
      return 0;
    }

    @Override
    public boolean isValid() {
      return valid;
    }

    @Override
    public boolean cancel() {
      valid = false;
      return registrations.remove(this);
    }
  }
}
