package io.proverb.core.uri;

import io.proverb.core.status.Printable;
import java.net.InetAddress;
import java.net.URLDecoder;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A URI as users write it: {@code scheme://host[:port][?name=value&...]}.
 *
 * @param scheme the protocol, in lower case
 * @param host a name or an address, without brackets
 * @param port the port, if one was given
 * @param query the text after the question mark
 */
public record ProverbUri(String scheme, String host, OptionalInt port, String query) {
  private static final Pattern PORT = Pattern.compile("[0-9]{1,5}");
  private static final Pattern FORM =
      Pattern.compile(
          "([A-Za-z][A-Za-z0-9+.-]*)://(?:\\[([0-9A-Fa-f:.]+(?:%[\\w.-]+)?)]|([\\w.-]+))(?::([^/?]*))?/?(?:\\?(.*))?");

  public static ProverbUri parse(String text) {
    Matcher match = FORM.matcher(text.strip());
    if (!match.matches()) {
      throw new IllegalArgumentException(
          "'"
              + Printable.of(text)
              + "' is not a Proverb URI; write scheme://host:port?setting=value, with an IPv6 address in brackets");
    }
    String port = match.group(4);
    if (port != null && (!PORT.matcher(port).matches() || Integer.parseInt(port) > 0xFFFF)) {
      throw new IllegalArgumentException(
          "the port in " + Printable.of(text) + " must be 0 to 65535");
    }
    return new ProverbUri(
        match.group(1).toLowerCase(Locale.ROOT),
        Objects.requireNonNullElse(match.group(2), match.group(3)),
        port == null ? OptionalInt.empty() : OptionalInt.of(Integer.parseInt(port)),
        Objects.requireNonNullElse(match.group(5), ""));
  }

  /** The settings as they were written, not yet checked. */
  public Map<String, String> settings() {
    Map<String, String> texts = new LinkedHashMap<>();
    for (String pair : query.split("&", -1)) {
      int equals = pair.indexOf('=');
      if (equals < 0 && !pair.isEmpty()) {
        throw new IllegalArgumentException(
            "setting '" + Printable.of(pair) + "' has no value; write name=value");
      }
      if (equals >= 0
          && texts.put(decode(pair.substring(0, equals)), decode(pair.substring(equals + 1)))
              != null) {
        throw new IllegalArgumentException(
            "setting '" + Printable.of(pair.substring(0, equals)) + "' is given twice");
      }
    }
    return texts;
  }

  private static String decode(String text) {
    try {
      return URLDecoder.decode(text.replace("+", "%2B"), StandardCharsets.UTF_8).strip();
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "'" + Printable.of(text) + "' has a % that two hexadecimal digits do not follow", e);
    }
  }

  public InetAddress lookUpHost() throws UnknownHostException {
    try {
      return InetAddress.getByName(host);
    } catch (UnknownHostException e) {
      throw (UnknownHostException)
          new UnknownHostException(
                  "cannot find host '" + host + "'; check the name, or use an address")
              .initCause(e);
    }
  }

  public ProverbUri withPort(int newPort) {
    return new ProverbUri(scheme, host, OptionalInt.of(newPort), query);
  }

  public String withoutSettings() {
    return scheme
        + "://"
        + (host.contains(":") ? "[" + host + "]" : host)
        + (port.isPresent() ? ":" + port.getAsInt() : "");
  }

  @Override
  public String toString() {
    return withoutSettings() + (query.isEmpty() ? "" : "?" + query);
  }
}
