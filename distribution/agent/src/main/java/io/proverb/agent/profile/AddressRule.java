package io.proverb.agent.profile;

import java.math.BigInteger;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A set of hosts and a range of ports. A name is compared with the one that the program gave, and
 * is never looked up.
 */
record AddressRule(Predicate<InetSocketAddress> hosts, int firstPort, int lastPort) {
  private static final int MAX_PORT = 65535;
  private static final Pattern FORM =
      Pattern.compile(
          "(?:\\[(?<ipv6>[\\p{XDigit}:.]+)]|(?<ipv4>[0-9.]+)|(?<name>\\*|(?:\\*\\.)?[\\w.-]+))"
              + "(?:/(?<bits>[0-9]{1,3}))?"
              + "(?::(?:\\*|(?<first>[0-9]{1,5})(?:-(?<last>[0-9]{1,5}))?))?");

  static List<AddressRule> parseList(String setting, String text) {
    List<AddressRule> rules = new ArrayList<>();
    for (String rule : text.split(",", -1)) {
      try {
        rules.add(parse(rule.strip()));
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(
            setting
                + " takes a list of HOST or HOST:PORTS, such as"
                + " db.example:5432,*.example,10.0.0.0/8,[fd00::]/8,*:8000-8099; not '"
                + rule
                + "'",
            e);
      }
    }
    return rules;
  }

  private static AddressRule parse(String text) {
    Matcher form = FORM.matcher(text);
    require(form.matches());
    int first = number(form.group("first"), 0);
    int last = number(form.group("last"), form.group("first") == null ? MAX_PORT : first);
    require(first <= last && last <= MAX_PORT);
    if (form.group("name") != null) {
      require(form.group("bits") == null);
      return new AddressRule(named(form.group("name")), first, last);
    }
    // The JDK would read a lone port as an address.
    String ipv4 = form.group("ipv4");
    require(ipv4 == null || ipv4.split("\\.", -1).length == 4);
    byte[] network = InetAddress.ofLiteral(ipv4 == null ? form.group("ipv6") : ipv4).getAddress();
    int bits = number(form.group("bits"), network.length * Byte.SIZE);
    require(bits <= network.length * Byte.SIZE);
    return new AddressRule(address -> isIn(address, network, bits), first, last);
  }

  private static Predicate<InetSocketAddress> named(String name) {
    String pattern = name.toLowerCase(Locale.ROOT);
    if (pattern.equals("localhost")) {
      return address -> !address.isUnresolved() && address.getAddress().isLoopbackAddress();
    }
    return pattern.startsWith("*")
        ? address -> address.getHostString().toLowerCase(Locale.ROOT).endsWith(pattern.substring(1))
        : address -> address.getHostString().equalsIgnoreCase(pattern);
  }

  private static boolean isIn(InetSocketAddress address, byte[] network, int bits) {
    if (address.isUnresolved()) {
      return false;
    }
    byte[] host = address.getAddress().getAddress();
    int rest = network.length * Byte.SIZE - bits;
    return host.length == network.length
        && new BigInteger(1, host).xor(new BigInteger(1, network)).bitLength() <= rest;
  }

  private static int number(@Nullable String digits, int otherwise) {
    return digits == null ? otherwise : Integer.parseInt(digits);
  }

  private static void require(boolean valid) {
    if (!valid) {
      throw new IllegalArgumentException("malformed rule");
    }
  }

  boolean matchesHost(InetSocketAddress address) {
    return hosts.test(address);
  }

  boolean matchesPort(InetSocketAddress address) {
    return firstPort <= address.getPort() && address.getPort() <= lastPort;
  }
}
