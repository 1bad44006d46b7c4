package io.proverb.netty;

import io.netty.channel.Channel;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoop;
import io.netty.channel.IoEvent;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoHandle;
import io.netty.channel.IoRegistration;
import io.proverb.netty.ProverbIoHandler.Registration;
import org.jspecify.annotations.Nullable;

/**
 * Ties a channel to its event loop, and gives it turns to read and write. Whatever goes wrong in a
 * turn costs this channel alone.
 */
final class ChannelHandle implements IoHandle {
  /** What a channel does in its turn. */
  interface Io {
    /** Whether {@link #read} has work. After false, the event loop reports a change. */
    boolean isDue(boolean wanted);

    void read();

    default void resumeWriting() {}
  }

  private final Channel channel;
  private final Io io;
  private @Nullable IoRegistration ticket;
  private @Nullable Registration registration;
  private boolean readWanted;
  private boolean reading;

  ChannelHandle(Channel channel, Io io) {
    this.channel = channel;
    this.io = io;
  }

  static boolean fits(EventLoop loop) {
    return loop instanceof IoEventLoop ioLoop && ioLoop.isCompatible(ChannelHandle.class);
  }

  /** Joins the channel's event loop, and runs {@code watch} before the promise succeeds. */
  void register(ChannelPromise promise, Runnable watch) {
    var _ =
        ((IoEventLoop) channel.eventLoop())
            .register(this)
            .addListener(
                result -> {
                  if (!result.isSuccess()) {
                    promise.tryFailure(result.cause());
                    return;
                  }
                  try {
                    ticket = (IoRegistration) result.getNow();
                    registration = ticket.attachment();
                    watch.run();
                    promise.trySuccess();
                  } catch (RuntimeException e) {
                    deregister();
                    promise.tryFailure(e);
                  }
                });
  }

  void deregister() {
    if (ticket != null) {
      ticket.cancel();
    }
    ticket = null;
    registration = null;
  }

  Registration registration() {
    if (registration == null) {
      throw new IllegalStateException("the channel is not registered with an event loop");
    }
    return registration;
  }

  /** The pipeline asks for more. */
  void beginRead() {
    readWanted = true;
    if (!reading) {
      resume();
    }
  }

  /** Asks for a turn after the other channels'. */
  void resume() {
    if (registration != null) {
      registration.resume();
    }
  }

  /** The pipeline has been given something, or has withdrawn its wish. */
  void endRead() {
    readWanted = false;
  }

  /** Auto-read was switched off, on any thread. */
  void onAutoReadCleared() {
    if (channel.isRegistered() && !channel.eventLoop().inEventLoop()) {
      channel.eventLoop().execute(() -> readWanted &= channel.config().isAutoRead());
    } else {
      endRead();
    }
  }

  /** Reads, if there is cause to. */
  void onReadable() {
    try {
      if (isReadDue()) {
        reading = true;
        io.read();
        // A handler may keep channelReadComplete from asking for more, but auto-read still means
        // it.
        readWanted |= channel.config().isAutoRead();
        if (isReadDue()) {
          resume();
        }
      }
    } catch (Throwable failure) {
      fail(failure);
    } finally {
      reading = false;
    }
  }

  private boolean isReadDue() {
    if (registration == null || !channel.isActive()) {
      return false;
    }
    registration.markActive();
    return io.isDue(readWanted);
  }

  /** Goes on with a write that had to pause. */
  void onWritable() {
    try {
      if (registration != null) {
        registration.markActive();
        io.resumeWriting();
      }
    } catch (Throwable failure) {
      fail(failure);
    }
  }

  private void fail(Throwable failure) {
    channel.pipeline().fireExceptionCaught(failure);
    close();
  }

  @Override
  public void handle(IoRegistration unused, IoEvent event) {
    onWritable();
    onReadable();
  }

  @Override
  public void close() {
    channel.unsafe().close(channel.voidPromise());
  }
}
