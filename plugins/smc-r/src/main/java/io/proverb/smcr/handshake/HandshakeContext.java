package io.proverb.smcr.handshake;

import io.proverb.plugin.Endpoint;
import io.proverb.plugin.Metrics;
import io.proverb.plugin.Scope;
import io.proverb.plugin.TcpLink;
import io.proverb.smcr.group.GroupTable;
import io.proverb.smcr.settings.Options;
import io.proverb.smcr.wire.DeclineReason;
import io.proverb.smcr.wire.PeerId;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the handshakes of one engine share: its peer ID, its link groups and its reports. */
public final class HandshakeContext {
  private static final Logger LOG = LoggerFactory.getLogger(HandshakeContext.class);
  private static final long RETRY_NS = TimeUnit.MINUTES.toNanos(1);

  final long peerId;
  final GroupTable groups;

  private final Scope scope;
  private final Set<String> warnings = new HashSet<>();
  private final Map<InetAddress, Long> unreachedSinceNs = new HashMap<>();
  private @Nullable Metrics declines;

  /** Draws a peer ID that no other engine has. */
  public HandshakeContext(Scope scope, GroupTable groups) {
    this.scope = scope;
    this.groups = groups;
    peerId = PeerId.random(scope.random());
  }

  /** Starts a client's handshake. */
  public void connect(Endpoint endpoint, TcpLink tcp, Options options) {
    new ClientHandshake(this, endpoint, tcp, options).start();
  }

  /** Starts a server's handshake. */
  public void accept(Endpoint endpoint, TcpLink tcp, Options options) {
    new ServerHandshake(this, endpoint, tcp, options).start();
  }

  /** Counts a Decline under {@code sent.REASON} or {@code received.REASON}. */
  void countDecline(String direction, DeclineReason reason) {
    if (declines == null) {
      declines = scope.metrics("declines", "smc-r " + HexFormat.of().toHexDigits(peerId));
    }
    declines.counter(direction + "." + reason.label()).add(1);
  }

  /** Logs a warning about settings, the first time only. */
  void warnOnce(String warning) {
    if (warnings.add(warning)) {
      LOG.warn("{}", warning);
    }
  }

  /** Notes that no managed link could be made, so that later connects need not wait to fail. */
  void onUnreached(InetAddress peer) {
    unreachedSinceNs.put(peer, scope.now());
  }

  boolean wasUnreached(InetAddress peer) {
    unreachedSinceNs.values().removeIf(sinceNs -> scope.now() - sinceNs > RETRY_NS);
    return unreachedSinceNs.containsKey(peer);
  }
}
