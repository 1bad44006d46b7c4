package io.proverb.netty;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.ChannelInputShutdownReadComplete;
import io.netty.channel.socket.SocketChannel;
import io.proverb.ByteStream;
import java.io.IOException;

/** Moves what a stream has received into its channel's pipeline. */
@SuppressWarnings("deprecation") // Netty's own transports have no other allocator handle either.
final class StreamReader {
  private final SocketChannel channel;
  private final ChannelHandle handle;
  private volatile boolean shutDown;
  private boolean ended;

  StreamReader(SocketChannel channel, ChannelHandle handle) {
    this.channel = channel;
    this.handle = handle;
  }

  boolean isShutDown() {
    return shutDown;
  }

  /** Makes the next read find the end, as with a socket. */
  void shutDown() {
    shutDown = true;
    handle.resume();
  }

  /**
   * Whether there is something to tell the pipeline. As on Netty's native transports, it hears of
   * the end without asking. After false, the event loop reports a change.
   */
  boolean isDue(ByteStream stream, boolean wanted) {
    return !ended && (shutDown || (stream.isReadable() && (wanted || stream.hasEnded())));
  }

  /** Reads as much as the channel's allocator allows in one turn. */
  void read(ByteStream stream) {
    if (shutDown) {
      end();
      return;
    }
    ChannelPipeline pipeline = channel.pipeline();
    RecvByteBufAllocator.Handle sizes = channel.unsafe().recvBufAllocHandle();
    sizes.reset(channel.config());
    boolean atEnd;
    try {
      atEnd = deliver(stream, sizes);
    } catch (Throwable failure) {
      sizes.readComplete();
      pipeline.fireChannelReadComplete().fireExceptionCaught(failure);
      if (failure instanceof IOException || failure instanceof OutOfMemoryError) {
        end();
      }
      return;
    }
    sizes.readComplete();
    pipeline.fireChannelReadComplete();
    if (atEnd) {
      end();
    }
  }

  /** Returns whether it met the end. */
  private boolean deliver(ByteStream stream, RecvByteBufAllocator.Handle sizes) throws IOException {
    do {
      ByteBuf buffer = sizes.allocate(channel.alloc());
      int count = 0;
      try {
        sizes.attemptedBytesRead(buffer.writableBytes());
        count =
            stream.tryRead(buffer.internalNioBuffer(buffer.writerIndex(), buffer.writableBytes()));
      } finally {
        if (count <= 0) {
          buffer.release();
        }
      }
      sizes.lastBytesRead(count);
      if (count <= 0) {
        return count < 0;
      }
      sizes.incMessagesRead(1);
      handle.endRead();
      channel.pipeline().fireChannelRead(buffer.writerIndex(buffer.writerIndex() + count));
    } while (sizes.continueReading() && channel.isActive() && !shutDown);
    return false;
  }

  private void end() {
    boolean byPeer = !shutDown;
    ended = true;
    shutDown = true;
    if (channel.config().isAllowHalfClosure()) {
      if (byPeer) {
        channel.pipeline().fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
      }
      channel.pipeline().fireUserEventTriggered(ChannelInputShutdownReadComplete.INSTANCE);
    } else if (byPeer) {
      handle.close();
    }
  }
}
