package io.proverb.core.tcp;

import io.proverb.core.shard.Shard;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.Optional;
import java.util.function.IntConsumer;

/**
 * A non-blocking TCP socket. Operations are those of {@link SelectionKey}. Reading and writing need
 * no shard.
 */
public interface TcpSocket {
  /** Sends readiness to {@code handler}, in place of any earlier one. */
  void watch(Shard shard, IntConsumer handler) throws IOException;

  /** From inside the shard that watches it, ends that, so that another shard may. */
  void unwatch();

  /** Sets the operations that the handler hears of. */
  void interest(int operations);

  /** Takes a local address, and with port 0 a free port. */
  void bind(InetSocketAddress local) throws IOException;

  /** Starts or goes on connecting, and returns whether that is done. */
  boolean connect() throws IOException;

  /** This end's address, whose port is 0 until it is bound. */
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

  /** The JDK's channel, unless this is a simulation. */
  default Optional<SocketChannel> channel() {
    return Optional.empty();
  }

  /** Leaves the {@link #channel} to the caller, so that {@link #close} no longer closes it. */
  default void detach() {}

  /** Closes the socket. Safe twice. */
  void close();
}
