package io.proverb.netty;

import io.netty.channel.Channel;
import io.netty.channel.ChannelPromise;
import io.netty.channel.ConnectTimeoutException;
import io.proverb.ByteStream;
import io.proverb.Connection;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.ClosedChannelException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Brings the outcome of a connect to the channel's event loop, within the channel's timeout. */
final class ConnectAttempt {
  interface Receiver {
    void accept(ByteStream stream) throws IOException;
  }

  private final Channel channel;
  private final ChannelPromise promise;
  private final Receiver onConnected;

  ConnectAttempt(Channel channel, ChannelPromise promise, Receiver onConnected) {
    this.channel = channel;
    this.promise = promise;
    this.onConnected = onConnected;
  }

  /** If the promise fails or is cancelled, the attempt is given up and the channel closed. */
  @SuppressWarnings("FutureReturnValueIgnored")
  void follow(CompletableFuture<Connection> started, InetSocketAddress remote) {
    int timeoutMs = channel.config().getConnectTimeoutMillis();
    if (timeoutMs > 0) {
      Runnable expire =
          () ->
              promise.tryFailure(
                  new ConnectTimeoutException(
                      "connection timed out after " + timeoutMs + " ms: " + remote));
      Future<?> timer = channel.eventLoop().schedule(expire, timeoutMs, TimeUnit.MILLISECONDS);
      promise.addListener(_ -> timer.cancel(false));
    }
    promise.addListener(
        outcome -> {
          if (!outcome.isSuccess()) {
            started.cancel(false);
            channel.unsafe().close(channel.voidPromise());
          }
        });
    started.whenComplete(this::handOver);
  }

  void abandon() {
    promise.tryFailure(new ClosedChannelException());
  }

  private void handOver(@Nullable Connection connection, @Nullable Throwable failure) {
    try {
      channel.eventLoop().execute(() -> finish(connection, failure));
    } catch (RejectedExecutionException loopIsGone) {
      if (connection != null) {
        connection.abort();
      }
    }
  }

  private void finish(@Nullable Connection connection, @Nullable Throwable failure) {
    if (connection == null) {
      promise.tryFailure(
          failure instanceof CompletionException wrapped ? wrapped.getCause() : failure);
    } else if (promise.isDone() || !promise.setUncancellable()) {
      connection.abort();
    } else {
      try {
        onConnected.accept((ByteStream) connection);
      } catch (Throwable e) {
        connection.abort();
        promise.tryFailure(e);
        return;
      }
      promise.trySuccess();
      channel.pipeline().fireChannelActive();
    }
  }
}
