package io.proverb.agent.profile;

import io.proverb.Proverb;
import io.proverb.sockets.StreamProfile;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/**
 * A stream profile with the agent's own settings among the others, as in {@code
 * smc-r?exclude=*:80}.
 */
public final class AgentProfile {
  private static final String OWN = "the agent adds include, exclude, log and native-transports";

  private final String text;
  private final String streams;
  private final List<AddressRule> includes = new ArrayList<>();
  private final List<AddressRule> excludes = new ArrayList<>();
  private String logLevel = "warn";
  private boolean keepsNativeTransports;

  private AgentProfile(String text) {
    this.text = text.isEmpty() ? "smc-r" : text;
    int query = text.indexOf('?');
    var others = new StringJoiner("&", "?", "").setEmptyValue("");
    for (String setting : query < 0 ? new String[0] : text.substring(query + 1).split("&", 0)) {
      int equals = setting.indexOf('=');
      String name = equals < 0 ? setting : setting.substring(0, equals);
      String value = equals < 0 ? "" : setting.substring(equals + 1);
      switch (name) {
        case "include" -> includes.addAll(AddressRule.parseList(name, value));
        case "exclude" -> excludes.addAll(AddressRule.parseList(name, value));
        case "log" -> logLevel = choose(name, value, "error", "warn", "info", "debug");
        case "native-transports" ->
            keepsNativeTransports = choose(name, value, "hide", "keep").equals("keep");
        default -> others.add(setting);
      }
    }
    streams = (query < 0 ? text : text.substring(0, query)).concat(others.toString());
  }

  /**
   * Reads the agent's own settings. {@link #streams} checks the rest.
   *
   * @throws IllegalArgumentException with the valid choices
   */
  public static AgentProfile parse(String text) {
    return new AgentProfile(text.strip());
  }

  private static String choose(String name, String value, String... choices) {
    if (!List.of(choices).contains(value)) {
      throw new IllegalArgumentException(
          name + " must be one of " + String.join(", ", choices) + ", not '" + value + "'");
    }
    return value;
  }

  /**
   * The protocol and its settings.
   *
   * @throws IllegalArgumentException with the valid choices
   */
  public StreamProfile streams(Proverb proverb) {
    try {
      return StreamProfile.of(proverb, streams);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(e.getMessage() + " (" + OWN + ")", e);
    }
  }

  /** Whether {@link #streams} has nothing to refuse. */
  public boolean isStandard() {
    return streams.isEmpty() || streams.equals("smc-r");
  }

  /** Whether the rules give Proverb a socket that connects to, or listens on, an address. */
  public boolean takes(InetSocketAddress address, boolean listening) {
    boolean everywhere =
        listening && !address.isUnresolved() && address.getAddress().isAnyLocalAddress();
    for (AddressRule rule : excludes) {
      if (rule.matchesPort(address) && rule.matchesHost(address)) {
        return false;
      }
    }
    for (AddressRule rule : includes) {
      if (rule.matchesPort(address) && (everywhere || rule.matchesHost(address))) {
        return true;
      }
    }
    return includes.isEmpty();
  }

  /** The least level that is logged. */
  public String logLevel() {
    return logLevel;
  }

  /** Whether Netty may go on offering epoll and io_uring, whose sockets the agent cannot take. */
  public boolean keepsNativeTransports() {
    return keepsNativeTransports;
  }

  @Override
  public String toString() {
    return text;
  }
}
