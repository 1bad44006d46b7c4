package io.proverb.core.discovery;

import io.proverb.core.resource.ResourceTracker;
import io.proverb.core.resource.RevocableScope;
import io.proverb.plugin.QueueHandler;
import io.proverb.settings.Settings;
import io.proverb.verbs.Completion;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.Driver;
import io.proverb.verbs.LinkType;
import io.proverb.verbs.QueueCapacity;
import io.proverb.verbs.Retries;
import io.proverb.verbs.Route;
import io.proverb.verbs.Timer;
import io.proverb.verbs.VerbsException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Tells a peer with no adapter from a slow listener, within a second. On RoCE an address resolves
 * by ARP alone, and an unanswered request is repeated for 74 s. So if an answer is late, this asks
 * for port 0, which a peer's kernel refuses at once however busy its processes are.
 *
 * <p>The time is counted in ticks, so that a pause of this process is not held against the peer.
 */
public final class SilenceWatch {
  /** What to report of a peer that gave no answer. */
  public static final String SILENT = "no adapter answered there";

  private static final long TICK_NS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final int TICKS_BEFORE_PROBE = 2;
  private static final int TICKS = 9;

  private final RevocableScope scope;
  private final Driver driver;
  private final InetAddress host;
  private final Settings settings;
  private final Consumer<Boolean> onVerdict;
  private final Timer timer;
  private int ticks;

  /** Starts to watch. Unless it is stopped, {@code onVerdict} hears whether an adapter answered. */
  public SilenceWatch(
      ResourceTracker resources,
      Driver driver,
      InetAddress host,
      Settings settings,
      Consumer<Boolean> onVerdict) {
    this.driver = driver;
    this.host = host;
    this.settings = settings;
    this.onVerdict = onVerdict;
    scope = resources.open("a probe for an adapter", _ -> {});
    timer = scope.timer(this::onTick);
    timer.schedule(TICK_NS);
  }

  /** Ends the watch. */
  public void stop() {
    scope.close();
  }

  private void onTick() {
    if (++ticks == TICKS) {
      stop();
      onVerdict.accept(false);
      return;
    }
    timer.schedule(TICK_NS);
    if (ticks == TICKS_BEFORE_PROBE) {
      try {
        driver.resolve(
            new InetSocketAddress(host, 0),
            settings,
            Duration.ofNanos(TICKS * TICK_NS),
            this::probe,
            this::onFailed);
      } catch (IllegalStateException providerRemoved) {
        stop();
      }
    }
  }

  private void probe(Route route) {
    if (scope.isClosed() || route.device().linkType() == LinkType.IWARP) {
      route.close();
      return;
    }
    scope.onClose(route::close);
    try {
      scope
          .openDomain(route.device())
          .createQueue(route, new QueueCapacity(1, 1, 1, 0), new Probe());
      route.connect(new ConnectParameters(0, 0, Retries.NO_RNR));
    } catch (VerbsException e) {
      onFailed(e);
    }
  }

  private void onFailed(VerbsException cause) {
    if (cause.reason() == VerbsException.Reason.REFUSED && !scope.isClosed()) {
      stop();
      onVerdict.accept(true);
    }
  }

  private final class Probe implements QueueHandler {
    @Override
    public void onCompletion(int tag, Completion completion) {}

    @Override
    public void onEnded(VerbsException cause) {
      onFailed(cause);
    }
  }
}
