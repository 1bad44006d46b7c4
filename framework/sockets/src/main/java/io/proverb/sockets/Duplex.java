package io.proverb.sockets;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;

/**
 * What carries a connected socket's bytes. One thread reads and one writes at a time. An interrupt
 * ends a wait with {@link InterruptedIOException} and harms nothing.
 */
interface Duplex {
  /** Waits for some bytes or the end. A timeout of zero means none. */
  int read(ByteBuffer target, Duration timeout) throws IOException;

  void write(ByteBuffer source) throws IOException;

  int available() throws IOException;

  void shutdownInput() throws IOException;

  void shutdownOutput() throws IOException;

  /** Closes as {@code SO_LINGER} says: with a reset for 0, and waiting for delivery above that. */
  void close(int lingerSeconds) throws IOException;
}
