package io.proverb.shm.control;

import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Names for the IP addresses and ports of one service. Only the owner of an address can be found
 * under it, so a local listener never takes a connection that is meant for another host.
 */
public final class AddressBook {
  private static final String ANY = "any";
  private static final Pattern FIT_FOR_A_FILE = Pattern.compile("[\\w-]{1,12}");
  private static final int FIRST_EPHEMERAL_PORT = 32768;
  private static final int EPHEMERAL_PORTS = 28232;
  private static final int PORT_ATTEMPTS = 200;

  /** On TCP this is plain SMB, beside which SMB Direct is meant to listen. */
  private static final int SMB_PORT = 445;

  /** A claim, and its address with the real port. */
  public record Entry(Claim claim, InetSocketAddress address) {}

  private final SocketNamespace namespace;
  private final String service;
  private final boolean yieldsToTcp;

  private AddressBook(SocketNamespace namespace, String service, boolean yieldsToTcp) {
    this.yieldsToTcp = yieldsToTcp;
    this.namespace = namespace;
    this.service = service;
  }

  /** The book of the connection manager. */
  public static AddressBook ofListeners(SocketNamespace namespace) {
    return new AddressBook(namespace, "cm", true);
  }

  /** The book of a rendezvous service. A name unfit for a file is replaced by a digest. */
  static AddressBook ofService(SocketNamespace namespace, String service) {
    if (FIT_FOR_A_FILE.matcher(service).matches()) {
      return new AddressBook(namespace, "s-" + service, false);
    }
    UUID digest = UUID.nameUUIDFromBytes(service.getBytes(StandardCharsets.UTF_8));
    return new AddressBook(
        namespace, "h-" + HexFormat.of().toHexDigits(digest.getMostSignificantBits(), 12), false);
  }

  public static int ephemeralPort() {
    return FIRST_EPHEMERAL_PORT + ThreadLocalRandom.current().nextInt(EPHEMERAL_PORTS);
  }

  /** Whether the address belongs to this network namespace. */
  public static boolean isLocal(InetAddress address) {
    try {
      return address.isLoopbackAddress()
          || address.isAnyLocalAddress()
          || NetworkInterface.getByInetAddress(address) != null;
    } catch (SocketException e) {
      return false;
    }
  }

  public static String text(InetSocketAddress address) {
    String host = address.getHostString();
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
  }

  /** Takes an address. Port 0 picks a free port. */
  public Entry claim(InetSocketAddress address) throws VerbsException {
    InetAddress host = hostOf(address);
    if (!isLocal(host)) {
      throw new VerbsException(
          Reason.UNREACHABLE,
          "cannot listen on " + text(address) + ": no interface of this host has that address");
    }
    boolean anyPort = address.getPort() == 0;
    for (int attempt = anyPort ? PORT_ATTEMPTS : 1; attempt > 0; attempt--) {
      int port = anyPort ? ephemeralPort() : address.getPort();
      if (yieldsToTcp && port != SMB_PORT && TcpListeners.isAnotherProcessOn(host, port)) {
        if (anyPort) {
          continue;
        }
        throw new VerbsException(
            Reason.ADDRESS_IN_USE,
            text(address)
                + " is already in use by another process's TCP or iWARP listener, whose local clients shm would take; stop it or use another port");
      }
      Claim claim = claim(host, port);
      if (claim != null) {
        return new Entry(claim, new InetSocketAddress(host, port));
      }
    }
    throw new VerbsException(
        Reason.ADDRESS_IN_USE,
        text(address) + " is already in use on shm; stop the other listener or use another port");
  }

  private @Nullable Claim claim(InetAddress host, int port) throws VerbsException {
    if (!host.isAnyLocalAddress()) {
      return namespace.isTaken(localName(ANY, port))
          ? null
          : namespace.claim(localName(hex(host), port));
    }
    List<String> reachable = new ArrayList<>();
    for (InetAddress covered : interfaceAddresses()) {
      String name = localName(hex(covered), port);
      if (namespace.isTaken(name)) {
        return null;
      }
      if (!covered.isLoopbackAddress() && !reachable.contains(name)) {
        reachable.add(name);
      }
    }
    Claim claim = namespace.claim(localName(ANY, port));
    if (claim != null) {
      try {
        namespace.alias(claim, reachable);
      } catch (VerbsException e) {
        claim.close();
        throw e;
      }
    }
    return claim;
  }

  /** Returns a socket connected to the owner of the address, or throws {@code REFUSED}. */
  public int dial(InetSocketAddress address) throws VerbsException {
    InetAddress host = destination(address);
    int port = address.getPort();
    List<String> names;
    if (isLocal(host)) {
      names = List.of(localName(hex(host), port), localName(ANY, port));
    } else {
      names = namespace.inAnyNetwork(name(hex(host), port));
      if (names.size() > 1) {
        throw new VerbsException(
            Reason.REFUSED,
            "several network namespaces claim " + text(address) + " " + namespace.describe());
      }
    }
    for (String name : names) {
      int socket = namespace.dial(name);
      if (socket != SocketNamespace.NOBODY) {
        return socket;
      }
    }
    for (String name : names) {
      if (namespace.isTakenByAnotherUser(name)) {
        throw SocketNamespace.otherUser("the Proverb process that listens on " + text(address));
      }
    }
    throw new VerbsException(
        Reason.REFUSED,
        "no Proverb process of this user listens on " + text(address) + " " + namespace.describe());
  }

  /** The host that a call reaches. As with TCP, the wildcard stands for loopback. */
  public static InetAddress destination(InetSocketAddress address) throws VerbsException {
    InetAddress host = hostOf(address);
    return host.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : host;
  }

  private static InetAddress hostOf(InetSocketAddress address) throws VerbsException {
    if (address.isUnresolved()) {
      throw new VerbsException(Reason.UNREACHABLE, "unknown host " + address.getHostString());
    }
    return address.getAddress();
  }

  private static List<InetAddress> interfaceAddresses() {
    try {
      return NetworkInterface.networkInterfaces().flatMap(NetworkInterface::inetAddresses).toList();
    } catch (SocketException noneConfigured) {
      return List.of();
    }
  }

  private static String hex(InetAddress host) {
    return HexFormat.of().formatHex(host.getAddress());
  }

  private String name(String host, int port) {
    return service + "." + host + "." + port;
  }

  private String localName(String host, int port) {
    return namespace.inThisNetwork(name(host, port));
  }
}
