package io.proverb.reliability;

import io.proverb.Connection;
import io.proverb.Proverb;
import io.proverb.TransportPath;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** A protocol on a provider. */
enum Route {
  SMBD_SHM(
      "smbdirect",
      "shm",
      "keepalive-timeout",
      "credits=4&max-send-size=1KiB&max-receive-size=2KiB"),
  SMBD_IWARP(
      "smbdirect",
      "iwarp",
      "keepalive-timeout",
      "credits=4&max-send-size=1KiB&max-receive-size=2KiB"),
  SMCR_SHM("smc-r", "shm", "link-timeout", "rmb-size=16KiB"),

  /** The same on the work-request path, which adapters take. */
  SMCR_WR("smc-r", "shm", "link-timeout", "rmb-size=16KiB");

  private final String scheme;
  private final String provider;
  private final String probeTimeout;
  private final String smallBuffers;

  Route(String scheme, String provider, String probeTimeout, String smallBuffers) {
    this.scheme = scheme;
    this.provider = provider;
    this.probeTimeout = probeTimeout;
    this.smallBuffers = smallBuffers;
  }

  /** All of them, or those that {@code -Droutes=SMBD_SHM,...} names. */
  static List<Route> chosen() {
    String names = System.getProperty("routes", "");
    return names.isEmpty()
        ? List.of(values())
        : Stream.of(names.split(",")).map(Route::valueOf).toList();
  }

  /** A loopback URI on which nothing falls back to TCP. Empty settings are left out. */
  String uri(int port, String... settings) {
    var uri = new StringBuilder(scheme + "://127.0.0.1:" + port + "?provider=" + provider);
    if (isSmcR()) {
      uri.append("&fallback=false").append(this == SMCR_WR ? "&shared-cursors=false" : "");
    }
    Stream.of(settings).filter(s -> !s.isEmpty()).forEach(s -> uri.append('&').append(s));
    return uri.toString();
  }

  /** Settings under which a peer is probed after one such time of silence, and lost after two. */
  String impatient(Duration time) {
    return "keepalive=%1$dms&%2$s=%1$dms&connect-timeout=%3$dms"
        .formatted(time.toMillis(), probeTimeout, 2 * time.toMillis());
  }

  String smallBuffers() {
    return smallBuffers;
  }

  private boolean isSmcR() {
    return scheme.equals("smc-r");
  }

  boolean listensOnTcp() {
    return this != SMBD_SHM;
  }

  Connection connect(Proverb proverb, int port, String... settings) throws IOException {
    String uri = uri(port, settings);
    Connection connection = isSmcR() ? proverb.connectStream(uri) : proverb.connectMessages(uri);
    TransportPath path = connection.path();
    Verdict.require(
        path.protocol().equals(scheme)
            && path.provider().equals(provider)
            && "true".equals(path.negotiated().get("shared-cursors")) == (this == SMCR_SHM),
        "asked for " + this + ", got " + path);
    return connection;
  }

  @Override
  public String toString() {
    return scheme + (this == SMCR_WR ? "-wr/" : "/") + provider;
  }
}
