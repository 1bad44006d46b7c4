package io.proverb.agent;

import io.proverb.Connection;
import io.proverb.Proverb;
import io.proverb.Status;
import io.proverb.TransportPath;
import io.proverb.agent.profile.AgentProfile;
import io.proverb.nio.channel.SocketPolicy;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies the profile's rules, and counts for {@code proverb stat} where each socket went. */
final class SocketAccount implements SocketPolicy {
  private static final Logger LOG = LoggerFactory.getLogger(SocketAccount.class);

  private final AgentProfile profile;
  private final Proverb proverb;
  private final AtomicBoolean published = new AtomicBoolean();
  private final LongAdder fellBack = new LongAdder();
  private final LongAdder excluded = new LongAdder();
  private final Map<String, Long> taken = new ConcurrentHashMap<>();
  private final Map<String, Long> bypassed = new ConcurrentHashMap<>();

  SocketAccount(AgentProfile profile, Proverb proverb) {
    this.profile = profile;
    this.proverb = proverb;
  }

  @Override
  public boolean takesConnect(InetSocketAddress remote) {
    return count(remote, profile.takes(remote, false));
  }

  @Override
  public boolean takesListen(InetSocketAddress local) {
    return count(local, profile.takes(local, true));
  }

  private boolean count(InetSocketAddress address, boolean takes) {
    publish();
    if (!takes) {
      excluded.increment();
      LOG.info("{}: excluded", address);
    }
    return takes;
  }

  @Override
  public void onConnected(Connection connection) {
    TransportPath path = connection.path();
    if (path.isFallback()) {
      fellBack.increment();
    } else {
      taken.merge(path.toString(), 1L, Long::sum);
    }
    if (LOG.isInfoEnabled()) {
      LOG.info("{} with {}: {}", connection.localAddress(), connection.remoteAddress(), path);
    }
  }

  /** Notes a socket that was opened in a way that the agent does not reach. */
  void onBypass(String cause) {
    publish();
    bypassed.merge(cause, 1L, Long::sum);
    LOG.info("a socket bypassed the agent: {}", cause);
  }

  /** Not before the first socket, so that a program without one starts nothing. */
  private void publish() {
    if (!published.get() && published.compareAndSet(false, true)) {
      proverb.publish(this::rows);
    }
  }

  private List<Status> rows() {
    var totals =
        Map.of(
            "taken", sum(taken),
            "fell-back", fellBack.sum(),
            "excluded", excluded.sum(),
            "bypassed", sum(bypassed));
    return Stream.of(
            new Status("agent", "sockets", Map.of("profile", profile.toString()), totals),
            new Status("taken", "by path", Map.of(), taken),
            new Status("bypassed", "by cause", Map.of(), bypassed))
        .filter(row -> !row.counters().isEmpty())
        .toList();
  }

  private static long sum(Map<String, Long> counts) {
    return counts.values().stream().mapToLong(Long::longValue).sum();
  }
}
