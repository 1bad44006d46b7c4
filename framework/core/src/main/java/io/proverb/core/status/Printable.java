package io.proverb.core.status;

import io.proverb.Status;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Makes text that may come from a peer safe for logs, terminals and JSON. */
public final class Printable {
  private Printable() {}

  /**
   * Writes control and formatting characters, such as escape and right-to-left override, as their
   * code.
   */
  public static String of(@Nullable String text) {
    if (text != null && isPlain(text)) {
      return text;
    }
    var out = new StringBuilder();
    String.valueOf(text)
        .codePoints()
        .forEach(
            c -> {
              switch (Character.getType(c)) {
                case Character.CONTROL,
                    Character.FORMAT,
                    Character.LINE_SEPARATOR,
                    Character.PARAGRAPH_SEPARATOR,
                    Character.SURROGATE ->
                    out.append("\\u").append("%04x".formatted(c));
                default -> out.appendCodePoint(c);
              }
            });
    return out.toString();
  }

  private static boolean isPlain(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) < ' ' || text.charAt(i) > '~') {
        return false;
      }
    }
    return true;
  }

  /** An exception's message, or its type if it has none. */
  public static String message(Throwable failure) {
    return of(Objects.requireNonNullElse(failure.getMessage(), failure.getClass().getSimpleName()));
  }

  /** An address as a URI has it. */
  public static String address(InetSocketAddress address) {
    String host = of(address.getHostString());
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
  }

  /** A row from outside, with all its text made safe. */
  public static Status row(Status row) {
    Map<String, String> attributes = new HashMap<>();
    Map<String, Long> counters = new HashMap<>();
    row.attributes().forEach((key, value) -> attributes.put(of(key), of(value)));
    row.counters().forEach((key, value) -> counters.put(of(key), value));
    return new Status(of(row.kind()), of(row.name()), attributes, counters);
  }
}
