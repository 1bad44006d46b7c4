package io.proverb.core.tcp;

import io.proverb.core.shard.Shard;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.util.function.IntConsumer;

/** A non-blocking TCP socket. Operations are those of {@link SelectionKey}. */
public interface TcpSocket {
  /**
   * Sends readiness to {@code handler}, in place of any earlier one. A socket stays on one shard.
   */
  void watch(Shard shard, IntConsumer handler) throws IOException;

  /** Sets the operations that the handler hears of. */
  void interest(int operations);

  /** Takes a free port on a local address, so that it is known before the connection is made. */
  void bind(InetAddress local) throws IOException;

  /** Starts or goes on connecting, and returns whether that is done. */
  boolean connect() throws IOException;

  /** This end's address. */
  InetSocketAddress localAddress();

  /** The peer's address. */
  InetSocketAddress remoteAddress();

  /** Whether both ends put the marker's option in their handshake. Asked once. */
  boolean optionAgreed() throws IOException;

  /** Reads what has arrived: 0 for nothing, -1 for the end. */
  int read(ByteBuffer target) throws IOException;

  /** The bytes that have arrived. */
  int available();

  /** Writes as much as fits. */
  int write(ByteBuffer source) throws IOException;

  /** Sends a FIN. */
  void shutdownOutput() throws IOException;

  /** Makes the coming close a reset. */
  void resetOnClose();

  /** Closes the socket. Safe twice. */
  void close();
}
