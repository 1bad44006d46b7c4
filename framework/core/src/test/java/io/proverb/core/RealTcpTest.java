package io.proverb.core;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.ByteStream;
import io.proverb.EventLoop;
import io.proverb.Listener;
import io.proverb.Proverb;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.foreign.Arena;
import java.lang.management.ManagementFactory;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.nio.channels.ClosedChannelException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import javax.management.JMX;
import javax.management.ObjectName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * The application API on real threads and sockets, with the JDK's sockets as the peer where one is
 * needed.
 */
class RealTcpTest {
  private static final Duration DEADLINE = Duration.ofSeconds(30);

  private final Proverb proverb = Proverb.open(Map.of("dispatchers", "4"));
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private Listener<ByteStream> listener;
  private ByteStream client;
  private ByteStream server;

  @BeforeEach
  void connect() throws IOException {
    listener = proverb.listenStreams("tcp://127.0.0.1:0");
    client = proverb.connectStream(listener.uri());
    server = listener.accept(DEADLINE);
  }

  @AfterEach
  void close() {
    proverb.close();
    threads.shutdownNow();
  }

  private static ByteBuffer bytes(String text) {
    return ByteBuffer.wrap(text.getBytes(StandardCharsets.US_ASCII));
  }

  private static <T> T result(Future<T> future) throws Exception {
    return future.get(DEADLINE.toSeconds(), TimeUnit.SECONDS);
  }

  @Test
  void shouldTalkToAJdkSocketAndCarryItsHalfClose() throws IOException {
    try (var socket = new Socket(InetAddress.getLoopbackAddress(), listener.address().getPort());
        ByteStream stream = listener.accept(DEADLINE)) {
      socket.getOutputStream().write('x');
      socket.shutdownOutput();
      ByteBuffer in = ByteBuffer.allocateDirect(8);

      assertEquals(List.of(1, -1), List.of(stream.read(in), stream.read(in)));
      stream.write(in.flip().asReadOnlyBuffer());
      assertEquals('x', socket.getInputStream().read());
      assertEquals("tcp", stream.path().toString());
      assertEquals(socket.getLocalSocketAddress(), stream.remoteAddress());
    }
  }

  @Test
  void shouldStayUsableAfterATimeoutAndAnInterrupt() throws IOException {
    ByteBuffer in = ByteBuffer.allocate(1);
    assertThrows(SocketTimeoutException.class, () -> server.read(in, Duration.ofMillis(5)));
    Thread.currentThread().interrupt();
    assertEquals(
        InterruptedIOException.class,
        assertThrows(IOException.class, () -> server.read(in)).getClass());
    client.write(bytes("x"));
    assertTrue(Thread.interrupted());

    assertEquals(1, server.read(in, DEADLINE));
  }

  @Test
  void shouldEndBlockedCallsWhenClosedFromAnotherThread() {
    Future<?> read = threads.submit(() -> server.read(ByteBuffer.allocate(1)));
    Future<?> accept = threads.submit(() -> listener.accept());

    server.close();
    server.close();
    listener.close();

    for (Future<?> call : List.of(read, accept)) {
      assertInstanceOf(
          ClosedChannelException.class,
          assertThrows(ExecutionException.class, () -> result(call)).getCause());
    }
  }

  @Test
  void shouldGiveThePeerAResetOnAbort() {
    client.abort();

    assertThrows(SocketException.class, () -> server.read(ByteBuffer.allocate(1), DEADLINE));
  }

  @Test
  void shouldKeepEachWritersBytesTogether() throws Exception {
    int size = 3 << 20;
    for (int writer = 0; writer < 4; writer++) {
      byte[] block = new byte[size];
      Arrays.fill(block, (byte) writer);
      threads.submit(() -> client.write(ByteBuffer.wrap(block)));
    }

    for (int i = 0; i < 4; i++) {
      ByteBuffer block = ByteBuffer.allocate(size);
      while (block.hasRemaining()) {
        server.read(block, DEADLINE);
      }
      assertEquals(-1, Arrays.mismatch(block.array(), 0, size - 1, block.array(), 1, size));
    }
  }

  @Test
  void shouldBlameTheCallerForABadBufferAndKeepTheConnection() throws IOException {
    ByteBuffer freed;
    try (Arena arena = Arena.ofConfined()) {
      freed = arena.allocate(8).asByteBuffer();
    }

    assertThrows(IllegalStateException.class, () -> client.write(freed));
    assertThrows(
        ReadOnlyBufferException.class,
        () -> client.read(ByteBuffer.allocate(1).asReadOnlyBuffer()));
    assertEquals(1, client.write(bytes("x")));
  }

  @Test
  void shouldReportAPortInUseAndFreeItOnClose() throws IOException {
    String uri = listener.uri();
    assertTrue(
        assertThrows(BindException.class, () -> proverb.listen(uri))
            .getMessage()
            .startsWith("cannot listen on " + uri));

    listener.close();

    assertTrue(
        assertThrows(ConnectException.class, () -> proverb.connectStream(uri))
            .getMessage()
            .contains("refused"));
    assertEquals(uri, proverb.listen(uri).uri());
  }

  @Test
  void shouldServeConnectionsOfSeveralDispatchersOnTheLoopsThread() throws Exception {
    EventLoop loop = proverb.newEventLoop();
    Set<Thread> ranOn = ConcurrentHashMap.newKeySet();
    loop.register(
        listener,
        () ->
            unchecked(
                () -> {
                  for (Optional<ByteStream> next; (next = listener.tryAccept()).isPresent(); ) {
                    ByteStream stream = next.get();
                    loop.register(
                        stream,
                        () ->
                            unchecked(
                                () -> {
                                  ranOn.add(Thread.currentThread());
                                  for (ByteBuffer in = ByteBuffer.allocate(8);
                                      stream.tryRead(in.clear()) > 0; ) {
                                    stream.tryWrite(in.flip());
                                  }
                                  return null;
                                }));
                  }
                  return null;
                }));
    Future<Integer> echoed =
        threads.submit(
            () -> {
              int count = 0;
              for (int i = 0; i < 5; i++) {
                try (var stream = (ByteStream) result(proverb.connectAsync(listener.uri()))) {
                  stream.write(bytes("x"));
                  count += stream.read(ByteBuffer.allocate(1), DEADLINE);
                }
              }
              return count;
            });

    while (!echoed.isDone()) {
      loop.run(Duration.ofMillis(20));
    }

    assertEquals(5, result(echoed));
    assertEquals(Set.of(Thread.currentThread()), ranOn);
  }

  @Test
  void shouldWakeALoopFromAnotherThread() throws Exception {
    EventLoop loop = proverb.newEventLoop();
    Future<Integer> events = threads.submit(() -> loop.run(Duration.ofDays(1)));

    loop.wakeUp();

    assertEquals(0, result(events));
  }

  @Test
  void shouldShowTheCountersOverJmxUntilClosed() throws Exception {
    var beans = ManagementFactory.getPlatformMBeanServer();
    var name = new ObjectName("io.proverb:type=Proverb,name=1");
    client.write(bytes("abc"));

    ProverbMXBean bean = JMX.newMXBeanProxy(beans, name, ProverbMXBean.class);

    assertEquals(3, bean.getTotals().get("connection.tcp-bytes-sent"));
    assertTrue(bean.getStatus().contains(client.status()));
    proverb.close();
    assertFalse(beans.isRegistered(name));
  }

  @Test
  void shouldLeaveNoThreadBehind() throws InterruptedException {
    proverb.close();

    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread.getName().startsWith("proverb")) {
        assertTrue(thread.join(DEADLINE), thread.getName());
      }
    }
  }

  private static void unchecked(Callable<?> step) {
    try {
      step.call();
    } catch (Exception e) {
      throw new AssertionError(e);
    }
  }
}
