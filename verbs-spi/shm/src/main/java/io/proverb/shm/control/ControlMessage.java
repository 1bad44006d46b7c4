package io.proverb.shm.control;

import io.proverb.shm.memory.HeapLayout;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.Rendezvous;
import io.proverb.verbs.Retries;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** What travels on a control socket: a version, a type and that type's fields, big-endian. */
public sealed interface ControlMessage {
  /** Covers these messages and every layout in shared memory. */
  byte VERSION = 1;

  int MAX_PRIVATE_DATA = 256;
  int MAX_READ_DEPTH = 255;
  int MAX_REASON_CHARS = 200;

  /** Opens a channel, and answers the opening. Descriptors come with it. */
  record Hello(long driver, boolean issuesBarriers) implements ControlMessage {}

  /** Asks a listener for a managed connection. */
  record Connect(End end, InetSocketAddress from, InetSocketAddress to) implements ControlMessage {}

  /** Grants it. */
  record Accept(End end) implements ControlMessage {}

  /** Refuses it, or a channel. */
  record Reject(String reason) implements ControlMessage {}

  /** A message of a rendezvous line. */
  record Note(ByteBuffer bytes) implements ControlMessage {}

  /** One end of a managed connection. */
  record End(long driver, int queuePair, ConnectParameters parameters) {}

  default byte[] encode() {
    ByteBuffer out = ByteBuffer.allocate(1024).put(VERSION);
    switch (this) {
      case Hello hello ->
          out.put((byte) 'H').putLong(hello.driver).put((byte) (hello.issuesBarriers ? 1 : 0));
      case Connect connect -> {
        putEnd(out.put((byte) 'C'), connect.end);
        putAddress(out, connect.from);
        putAddress(out, connect.to);
      }
      case Accept accept -> putEnd(out.put((byte) 'A'), accept.end);
      case Reject reject ->
          putBytes(out.put((byte) 'R'), StandardCharsets.UTF_8.encode(printable(reject.reason)));
      case Note note -> putBytes(out.put((byte) 'N'), note.bytes.duplicate());
    }
    return Arrays.copyOf(out.array(), out.position());
  }

  /** Parses a peer's bytes, or throws {@code PEER_VIOLATION}. */
  static ControlMessage decode(byte[] bytes) throws VerbsException {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    try {
      int version = in.get();
      if (version != VERSION) {
        throw new VerbsException(
            Reason.PEER_VIOLATION,
            "the peer speaks shm version %d and this process %d; use one release for both"
                .formatted(version, VERSION));
      }
      ControlMessage message =
          switch (in.get()) {
            case 'H' -> new Hello(in.getLong(), in.get() != 0);
            case 'C' -> new Connect(getEnd(in), getAddress(in), getAddress(in));
            case 'A' -> new Accept(getEnd(in));
            case 'R' ->
                new Reject(
                    printable(
                        new String(getBytes(in, 3 * MAX_REASON_CHARS), StandardCharsets.UTF_8)));
            case 'N' -> new Note(ByteBuffer.wrap(getBytes(in, Rendezvous.MAX_MESSAGE)));
            default -> throw new IllegalArgumentException("unknown type");
          };
      if (in.hasRemaining()) {
        throw new IllegalArgumentException("trailing bytes");
      }
      return message;
    } catch (BufferUnderflowException | IllegalArgumentException | UnknownHostException e) {
      throw new VerbsException(
          Reason.PEER_VIOLATION, "the peer sent a malformed control message", e);
    }
  }

  private static String printable(String text) {
    return text.substring(0, Math.min(text.length(), MAX_REASON_CHARS)).replaceAll("\\p{C}", "?");
  }

  private static void putEnd(ByteBuffer out, End end) {
    ConnectParameters parameters = end.parameters;
    out.putLong(end.driver).putInt(end.queuePair);
    out.putShort((short) parameters.initiatorDepth());
    out.putShort((short) parameters.responderResources());
    putBytes(out, parameters.privateData());
  }

  private static End getEnd(ByteBuffer in) {
    return new End(
        in.getLong(),
        inRange(in.getInt(), 1, HeapLayout.MAX_QUEUE_PAIR_NUMBER),
        new ConnectParameters(
            inRange(in.getShort(), ConnectParameters.UNSTATED, MAX_READ_DEPTH),
            inRange(in.getShort(), ConnectParameters.UNSTATED, MAX_READ_DEPTH),
            Retries.NO_RNR,
            ByteBuffer.wrap(getBytes(in, MAX_PRIVATE_DATA))));
  }

  private static void putAddress(ByteBuffer out, InetSocketAddress address) {
    putBytes(out, ByteBuffer.wrap(address.getAddress().getAddress()));
    out.putChar((char) address.getPort());
  }

  private static InetSocketAddress getAddress(ByteBuffer in) throws UnknownHostException {
    return new InetSocketAddress(InetAddress.getByAddress(getBytes(in, 16)), in.getChar());
  }

  private static void putBytes(ByteBuffer out, ByteBuffer bytes) {
    out.putShort((short) bytes.remaining()).put(bytes);
  }

  private static byte[] getBytes(ByteBuffer in, int max) {
    byte[] bytes = new byte[inRange(in.getShort(), 0, max)];
    in.get(bytes);
    return bytes;
  }

  private static int inRange(int value, int min, int max) {
    if (value < min || value > max) {
      throw new IllegalArgumentException(value + " is outside " + min + " to " + max);
    }
    return value;
  }
}
