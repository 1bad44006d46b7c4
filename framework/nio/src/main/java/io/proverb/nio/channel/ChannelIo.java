package io.proverb.nio.channel;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** What moves the bytes of a {@link StreamChannel}, in the mode that the channel is in. */
sealed interface ChannelIo permits JdkIo, StreamIo {
  int read(ByteBuffer target) throws IOException;

  long read(ByteBuffer[] targets, int offset, int length) throws IOException;

  int write(ByteBuffer source) throws IOException;

  long write(ByteBuffer[] sources, int offset, int length) throws IOException;

  long sendFile(FileChannel file, long position, long count) throws IOException;

  long receiveFile(FileChannel file, long position, long count) throws IOException;

  /** Reads for the socket adaptor, in blocking mode. A timeout of zero means none. */
  int read(byte[] bytes, int offset, int length, int timeoutMs) throws IOException;

  int available() throws IOException;

  void sendUrgentData(int data) throws IOException;

  void shutdownInput() throws IOException;

  void shutdownOutput() throws IOException;

  void close() throws IOException;
}
