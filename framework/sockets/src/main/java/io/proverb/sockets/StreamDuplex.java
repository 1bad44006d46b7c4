package io.proverb.sockets;

import io.proverb.ByteStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** A socket's bytes on a Proverb stream. */
record StreamDuplex(ByteStream stream) implements Duplex {
  @Override
  public int read(ByteBuffer target, Duration timeout) throws IOException {
    return timeout.isZero() ? stream.read(target) : stream.read(target, timeout);
  }

  @Override
  public void write(ByteBuffer source) throws IOException {
    stream.write(source);
  }

  @Override
  public int available() throws IOException {
    return stream.available();
  }

  @Override
  public void shutdownInput() throws IOException {
    stream.shutdownInput();
  }

  @Override
  public void shutdownOutput() throws IOException {
    stream.shutdownOutput();
  }

  /** As with the kernel, delivery goes on when the time is up, and a failure is not reported. */
  @Override
  public void close(int lingerSeconds) {
    if (lingerSeconds == 0) {
      stream.abort();
      return;
    }
    stream.close();
    if (lingerSeconds > 0) {
      stream
          .whenClosed()
          .handle((_, _) -> true)
          .completeOnTimeout(false, lingerSeconds, TimeUnit.SECONDS)
          .join();
    }
  }
}
