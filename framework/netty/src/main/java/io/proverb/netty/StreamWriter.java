package io.proverb.netty;

import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.FileRegion;
import io.proverb.ByteStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;

/** Moves a channel's flushed messages into its stream, as far as they fit. */
final class StreamWriter implements WritableByteChannel {
  private static final int MAX_BUFFERS = 256;
  private static final long MAX_BYTES = 1 << 20;

  private final ByteStream stream;
  private boolean full;

  StreamWriter(ByteStream stream) {
    this.stream = stream;
  }

  /** Makes one write. False if the stream is full, so that an event is sure to come. */
  boolean writeSome(ChannelOutboundBuffer pending) throws IOException {
    if (pending.current() instanceof FileRegion region) {
      full = false;
      if (region.transferred() < region.count()) {
        pending.progress(region.transferTo(this, region.transferred()));
      }
      if (region.transferred() >= region.count()) {
        pending.remove();
      }
      return !full;
    }
    ByteBuffer[] buffers = pending.nioBuffers(MAX_BUFFERS, MAX_BYTES);
    int count = pending.nioBufferCount();
    long written = count == 0 ? 0 : stream.tryWrite(buffers, 0, count);
    // Listeners that run next may write to other channels, through the same array.
    boolean room = count == 0 || !buffers[count - 1].hasRemaining();
    pending.removeBytes(written);
    return room;
  }

  /** What a file region writes to. */
  @Override
  public int write(ByteBuffer source) throws IOException {
    int written = stream.tryWrite(source);
    full = source.hasRemaining();
    return written;
  }

  @Override
  public boolean isOpen() {
    return stream.isOpen();
  }

  @Override
  public void close() {
    stream.close();
  }
}
