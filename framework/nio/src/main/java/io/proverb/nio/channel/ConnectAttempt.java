package io.proverb.nio.channel;

import static java.nio.channels.SelectionKey.OP_CONNECT;

import io.proverb.ByteStream;
import io.proverb.Connection;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.StandardProtocolFamily;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.UnresolvedAddressException;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A connection that Proverb is making for a channel. */
final class ConnectAttempt {
  private final CompletableFuture<Connection> result;

  @SuppressWarnings("FutureReturnValueIgnored")
  ConnectAttempt(CompletableFuture<Connection> result, Runnable onDone) {
    this.result = result;
    result.whenComplete((_, _) -> onDone.run());
  }

  /** The address that the JDK would connect to in place of {@code remote}. */
  static InetSocketAddress target(SocketAddress remote, ProtocolFamily family) throws IOException {
    if (!(Objects.requireNonNull(remote) instanceof InetSocketAddress address)) {
      throw new UnsupportedAddressTypeException();
    }
    if (address.isUnresolved()) {
      throw new UnresolvedAddressException();
    }
    boolean ipv4 = address.getAddress() instanceof Inet4Address;
    if (!ipv4 && family == StandardProtocolFamily.INET) {
      throw new UnsupportedAddressTypeException();
    }
    return address.getAddress().isAnyLocalAddress()
        ? new InetSocketAddress(
            InetAddress.ofLiteral(ipv4 ? "127.0.0.1" : "::1"), address.getPort())
        : address;
  }

  int readyOps(int interest) {
    if (!result.isDone()) {
      return 0;
    }
    return result.isCompletedExceptionally() ? interest : interest & OP_CONNECT;
  }

  boolean isDone() {
    return result.isDone();
  }

  /** Waits for the stream. A timeout of zero means none. */
  ByteStream await(int timeoutMs) throws IOException {
    try {
      return (ByteStream)
          (timeoutMs == 0 ? result.get() : result.get(timeoutMs, TimeUnit.MILLISECONDS));
    } catch (TimeoutException e) {
      throw new SocketTimeoutException("Connect timed out");
    } catch (CancellationException e) {
      throw new AsynchronousCloseException();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ClosedByInterruptException();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException cause
          ? cause
          : new SocketException(e.getMessage(), e);
    }
  }

  /** Gives up, and closes a connection that came about all the same. */
  void cancel() {
    if (!result.cancel(false) && !result.isCompletedExceptionally()) {
      result.resultNow().close();
    }
  }
}
