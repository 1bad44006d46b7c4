package io.proverb.core.discovery;

import io.proverb.verbs.Gid;
import io.proverb.verbs.Rendezvous;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * The messages by which two processes agree, outside a TCP connection, that both speak a protocol
 * on it. A message's first byte is its type. Each connection has a line of its own.
 *
 * <pre>
 * client                           server
 * REGISTER both TCP addresses  -&gt;
 *                              &lt;-  REGISTERED, or a hang-up if the address is not its own
 * connects by TCP
 *                              &lt;-  CONFIRMED, on accepting that very connection,
 *                                  or TURNED_AWAY and why, at a limit
 * WITHDRAW, if that is late    -&gt;
 *                              &lt;-  a hang-up
 * </pre>
 *
 * <p>The server alone decides, in one thread, and the client always waits to hear: it speaks the
 * protocol if and only if CONFIRMED comes before the hang-up. So the two never disagree.
 *
 * @param client the TCP connection's source
 * @param server its destination
 */
record DiscoveryMessage(InetSocketAddress client, InetSocketAddress server) {
  static final byte REGISTER = 1;
  static final byte REGISTERED = 2;
  static final byte CONFIRMED = 3;
  static final byte WITHDRAW = 4;
  private static final byte TURNED_AWAY = 5;

  private static final int BYTES = 1 + 2 * (16 + Short.BYTES);

  byte[] encode() {
    ByteBuffer out = ByteBuffer.allocate(BYTES).put(REGISTER);
    for (InetSocketAddress end : List.of(client, server)) {
      Gid address = Gid.of(end.getAddress());
      out.putLong(address.high()).putLong(address.low()).putShort((short) end.getPort());
    }
    return out.array();
  }

  static Optional<DiscoveryMessage> decode(byte[] message) {
    if (message.length != BYTES || message[0] != REGISTER) {
      return Optional.empty();
    }
    ByteBuffer in = ByteBuffer.wrap(message).position(1);
    return Optional.of(new DiscoveryMessage(readEnd(in), readEnd(in)));
  }

  private static InetSocketAddress readEnd(ByteBuffer in) {
    byte[] address = new byte[16];
    in.get(address);
    try {
      return new InetSocketAddress(
          InetAddress.getByAddress(address), Short.toUnsignedInt(in.getShort()));
    } catch (UnknownHostException e) {
      throw new IllegalStateException("sixteen bytes are always an address", e);
    }
  }

  static byte[] turnedAway(String reason) {
    byte[] message = ((char) TURNED_AWAY + reason).getBytes(StandardCharsets.UTF_8);
    return Arrays.copyOf(message, Math.min(message.length, Rendezvous.MAX_MESSAGE));
  }

  static Optional<String> reasonForTurningAway(byte[] message) {
    return message.length > 0 && message[0] == TURNED_AWAY
        ? Optional.of(new String(message, 1, message.length - 1, StandardCharsets.UTF_8))
        : Optional.empty();
  }

  static boolean is(byte[] message, byte type) {
    return message.length == 1 && message[0] == type;
  }
}
