package io.proverb.shm.control;

import java.io.BufferedReader;
import java.io.File;
import java.io.FileReader;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The TCP listeners of this network namespace, as {@code /proc} lists them. */
final class TcpListeners {
  private static final Pattern SPACES = Pattern.compile(" +");
  private static final int LOCAL_ADDRESS = 1;
  private static final int STATE = 3;
  private static final int INODE = 9;
  private static final String LISTENING = "0A";

  private TcpListeners() {}

  /** Whether another process listens where a client of this address could be meant to arrive. */
  static boolean isAnotherProcessOn(InetAddress host, int port) {
    Set<String> sockets = new HashSet<>();
    collect("/proc/self/net/tcp", host, port, sockets);
    collect("/proc/self/net/tcp6", host, port, sockets);
    File[] own = sockets.isEmpty() ? null : new File("/proc/self/fd").listFiles();
    if (own == null) {
      return false;
    }
    Stream.of(own).map(TcpListeners::target).forEach(sockets::remove);
    return !sockets.isEmpty();
  }

  /** The table has the listeners first, and the rest can be very long. */
  private static void collect(String table, InetAddress host, int port, Set<String> sockets) {
    try (var in = new BufferedReader(new FileReader(table, StandardCharsets.US_ASCII))) {
      in.readLine();
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        String[] fields = SPACES.split(line.strip(), -1);
        if (!fields[STATE].equals(LISTENING)) {
          return;
        }
        String[] local = fields[LOCAL_ADDRESS].split(":", 2);
        if (Integer.parseInt(local[1], 16) == port && overlap(host, parse(local[0]))) {
          sockets.add("socket:[" + fields[INODE] + "]");
        }
      }
    } catch (IOException withoutIpv6OrProc) {
      return;
    }
  }

  private static boolean overlap(InetAddress one, InetAddress other) {
    return one.isAnyLocalAddress() || other.isAnyLocalAddress() || one.equals(other);
  }

  /** An address is printed as 32-bit words in the host's byte order. */
  private static InetAddress parse(String hex) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(hex.length() / 2).order(ByteOrder.nativeOrder());
    for (int i = 0; i < hex.length(); i += 8) {
      bytes.putInt(HexFormat.fromHexDigits(hex, i, i + 8));
    }
    return InetAddress.getByAddress(bytes.array());
  }

  private static String target(File link) {
    try {
      return Files.readSymbolicLink(link.toPath()).toString();
    } catch (IOException closedMeanwhile) {
      return "";
    }
  }
}
