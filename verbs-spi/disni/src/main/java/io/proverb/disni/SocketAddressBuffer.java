package io.proverb.disni;

import io.proverb.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;

/** A {@code sockaddr_in}, the only kind of address that DiSNI handles. */
final class SocketAddressBuffer {
  private static final short AF_INET = 2;
  private static final int SIZE = 16;
  private static final int PORT_OFFSET = 2;
  private static final int ADDRESS_OFFSET = 4;

  private final MemorySegment memory;
  private final ByteBuffer bytes;

  SocketAddressBuffer(Arena arena) {
    memory = arena.allocate(SIZE, Integer.BYTES);
    bytes = memory.asByteBuffer();
  }

  /** Stores an address, and returns the struct's own. */
  long put(InetSocketAddress address) throws VerbsException {
    InetAddress host = address.getAddress();
    boolean wildcard = host != null && host.isAnyLocalAddress();
    if (!wildcard && (!(host instanceof Inet4Address) || host.isLoopbackAddress())) {
      throw new VerbsException(
          host instanceof Inet6Address
              ? VerbsException.Reason.UNSUPPORTED
              : VerbsException.Reason.UNREACHABLE,
          "DiSNI cannot use "
              + address.getHostString()
              + "; use the IPv4 address of an adapter's interface");
    }
    memory.set(ValueLayout.JAVA_SHORT, 0, AF_INET);
    bytes
        .putShort(PORT_OFFSET, (short) address.getPort())
        .put(ADDRESS_OFFSET, wildcard ? new byte[4] : host.getAddress());
    return pointer();
  }

  /** The address that DiSNI has stored here. */
  InetSocketAddress get() {
    byte[] host = new byte[4];
    bytes.get(ADDRESS_OFFSET, host);
    try {
      return new InetSocketAddress(InetAddress.getByAddress(host), bytes.getChar(PORT_OFFSET));
    } catch (UnknownHostException e) {
      throw new AssertionError("four bytes are an address", e);
    }
  }

  long pointer() {
    return memory.address();
  }
}
