package io.proverb.sockets;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;

/** The outgoing half of a socket. */
final class StreamOutput extends OutputStream {
  private final StreamSocketImpl socket;
  private final ReentrantLock writeLock = new ReentrantLock();
  private final ArrayView view = new ArrayView();
  private final Blocking.Call<ByteBuffer> writeRest;

  StreamOutput(Duplex duplex, StreamSocketImpl socket) {
    this.socket = socket;
    writeRest =
        (source, _) -> {
          duplex.write(source);
          return 0;
        };
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    if (length == 0) {
      return;
    }
    writeLock.lock();
    try {
      socket.ensureOpen();
      Blocking.run(writeRest, view.of(bytes, offset, length), Duration.ZERO);
    } catch (IOException e) {
      socket.ensureOpen();
      throw e;
    } finally {
      writeLock.unlock();
      Reference.reachabilityFence(socket);
    }
  }

  void forgetArray() {
    view.forget();
  }
}
