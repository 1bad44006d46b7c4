package io.proverb.nio;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.TransportPath;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.SelectorProvider;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;

/** A listening channel and a selector of one provider, and all else that a test must close. */
abstract class Fixture {
  static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
  static final long PATIENCE_MS = 20_000;

  record Pair(SocketChannel client, SocketChannel server) {}

  /** A call on another thread. */
  record Background<T>(Thread thread, FutureTask<T> result) {
    T get() throws Exception {
      return result.get(PATIENCE_MS, TimeUnit.MILLISECONDS);
    }

    Throwable failure() {
      return assertThrows(ExecutionException.class, this::get).getCause();
    }
  }

  final Mode mode;
  final SelectorProvider provider;
  final ServerSocketChannel listener;
  final Selector selector;
  private final Deque<AutoCloseable> open = new ConcurrentLinkedDeque<>();

  Fixture(Mode mode) throws IOException {
    this.mode = mode;
    provider = mode.provider();
    listener = own(provider.openServerSocketChannel().bind(ANY_PORT));
    selector = own(provider.openSelector());
  }

  @AfterEach
  final void closeAll() throws Exception {
    for (AutoCloseable each : open) {
      each.close();
    }
  }

  final <T extends AutoCloseable> T own(T resource) {
    open.push(resource);
    return resource;
  }

  final SocketChannel newChannel() throws IOException {
    return own(provider.openSocketChannel());
  }

  final Pair connect() throws IOException {
    SocketChannel client = newChannel();
    assertTrue(client.connect(listener.getLocalAddress()));
    return new Pair(checkPath(client), checkPath(own(listener.accept())));
  }

  final SocketChannel checkPath(SocketChannel channel) {
    assertEquals(
        mode.protocol, ProverbChannels.path(channel).map(TransportPath::protocol).orElse(""));
    return channel;
  }

  final SelectionKey register(SelectableChannel channel, int operations) throws IOException {
    return channel.configureBlocking(false).register(selector, operations);
  }

  /** Waits for this key, and no other, to be selected. */
  static int awaitReady(SelectionKey key) throws IOException {
    key.selector().selectedKeys().clear();
    assertEquals(1, key.selector().select(PATIENCE_MS));
    assertEquals(Set.of(key), key.selector().selectedKeys());
    key.selector().selectedKeys().clear();
    return key.readyOps();
  }

  static void send(SocketChannel channel, String text) throws IOException {
    assertEquals(text.length(), channel.write(US_ASCII.encode(text)));
  }

  static String receive(ReadableByteChannel channel) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate(256);
    assertTrue(channel.read(buffer) > 0);
    return US_ASCII.decode(buffer.flip()).toString();
  }

  static byte[] random(int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    return bytes;
  }

  static <T> Background<T> start(Callable<T> call) {
    var result = new FutureTask<>(call);
    return new Background<>(Thread.ofPlatform().daemon().start(result), result);
  }

  /** Starts a call, and waits until its thread is inside {@code method} and uses no CPU. */
  static <T> Background<T> startBlocked(String method, Callable<T> call) {
    Background<T> background = start(call);
    long[] lastCpuNs = {-1};
    await(
        () -> {
          assertFalse(background.result().isDone());
          long before = lastCpuNs[0];
          lastCpuNs[0] =
              ManagementFactory.getThreadMXBean().getThreadCpuTime(background.thread().threadId());
          List<StackTraceElement> stack = List.of(background.thread().getStackTrace());
          return before == lastCpuNs[0]
              && stack.stream().anyMatch(frame -> frame.getMethodName().equals(method))
              && isOutsideJava(stack.getFirst())
              && stack.stream()
                  .noneMatch(frame -> frame.getMethodName().matches("loadClass|<clinit>|link.*"));
        });
    return background;
  }

  /** A call through java.lang.foreign, as to wait on a futex, shows no native frame. */
  private static boolean isOutsideJava(StackTraceElement top) {
    return top.isNativeMethod() || top.getClassName().matches("io\\.proverb\\.(linux|shm)\\..*");
  }

  static void await(BooleanSupplier condition) {
    long startNs = System.nanoTime();
    while (!condition.getAsBoolean()) {
      assertTrue(
          System.nanoTime() - startNs < TimeUnit.MILLISECONDS.toNanos(PATIENCE_MS), "timed out");
      LockSupport.parkNanos(2_000_000);
    }
  }
}
