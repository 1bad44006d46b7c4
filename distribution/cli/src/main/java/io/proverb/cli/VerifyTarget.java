package io.proverb.cli;

import io.proverb.Proverb;
import io.proverb.settings.Setting;
import java.net.InetAddress;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A URI for {@code devices --verify}, which also names the other protocol on the same path. */
record VerifyTarget(String uri) {
  static final String MESSAGES = "smbdirect";
  static final String STREAMS = "smc-r";

  /** Scheme, host and query. */
  private static final Pattern PARTS =
      Pattern.compile("([^:]+)://(\\[[^]]*]|[^:/?]*)[^?]*\\??(.*)");

  VerifyTarget {
    uri = uri.strip();
    if (!PARTS.matcher(uri).matches()
        || !List.of(MESSAGES, STREAMS).contains(part(uri, 1).toLowerCase(Locale.ROOT))) {
      throw new IllegalArgumentException(
          "--verify takes an smbdirect:// or smc-r:// URI, not " + uri);
    }
  }

  static VerifyTarget local(InetAddress address, String provider) {
    String host = address.getHostAddress().replaceFirst("%.*", "");
    return new VerifyTarget(
        "%s://%s:0?provider=%s"
            .formatted(MESSAGES, host.contains(":") ? "[" + host + "]" : host, provider));
  }

  private static String part(String uri, int group) {
    return PARTS.matcher(uri).results().findFirst().orElseThrow().group(group);
  }

  String scheme() {
    return part(uri, 1).toLowerCase(Locale.ROOT);
  }

  /** The other protocol on another port, with the settings that it knows too. */
  VerifyTarget other(Proverb proverb, int port) {
    String base =
        (scheme().equals(MESSAGES) ? STREAMS : MESSAGES) + "://" + part(uri, 2) + ":" + port;
    List<String> known = proverb.protocolOf(base).settings().stream().map(Setting::name).toList();
    String query =
        Stream.of(part(uri, 3).split("&"))
            .filter(setting -> known.contains(setting.replaceFirst("=.*", "")))
            .collect(Collectors.joining("&"));
    return new VerifyTarget(query.isEmpty() ? base : base + "?" + query);
  }

  /** The URI to connect to. SMC-R that falls back to TCP has failed the test. */
  String strict() {
    return scheme().equals(MESSAGES) || part(uri, 3).contains("fallback=")
        ? uri
        : uri + (uri.contains("?") ? "&" : "?") + "fallback=false";
  }
}
