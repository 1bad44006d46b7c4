package io.proverb.starter;

import static io.proverb.starter.Ends.DEADLINE;
import static io.proverb.starter.Ends.await;
import static io.proverb.starter.Ends.noise;
import static io.proverb.starter.Ends.readFully;
import static io.proverb.starter.Ends.result;
import static io.proverb.starter.Ends.text;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.ByteStream;
import io.proverb.Connection;
import io.proverb.EventLoop;
import io.proverb.Listener;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.foreign.ValueLayout;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a stream promises, on each of its paths, with one shard and with four. */
@ParameterizedClass
@CsvSource({
  "TCP,1",
  "TCP,4",
  "SHARED_CURSORS,1",
  "SHARED_CURSORS,4",
  "WORK_REQUESTS,1",
  "WORK_REQUESTS,4"
})
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class StreamApiTest {
  private static final int LARGE = 3_000_017;

  @Parameter(0)
  Ends.Way way;

  @Parameter(1)
  String shards;

  private Ends ends;
  private ByteStream client;
  private ByteStream server;

  @BeforeParameterizedClassInvocation
  void open(Ends.Way chosen, String count) throws IOException {
    ends = new Ends(chosen, Map.of("dispatchers", count));
  }

  @AfterParameterizedClassInvocation
  void close() {
    ends.close();
  }

  @BeforeEach
  void connect() throws IOException {
    Ends.Pair<ByteStream> pair = ends.streams();
    client = pair.client();
    server = pair.server();
  }

  @AfterEach
  void disconnect() {
    client.abort();
    server.abort();
  }

  @Test
  void shouldGatherAndScatterInOrder() throws Exception {
    byte[] sent = noise(LARGE);
    int[] sizes = {3, 0, 100, 20_000, 1, 9_000, 9_000, 70_000};
    List<ByteBuffer> sources = new ArrayList<>();
    List<ByteBuffer> targets = new ArrayList<>();
    byte[] received = new byte[LARGE];
    for (int at = 0, i = 0; at < LARGE; i++) {
      int size = Math.min(sizes[i % sizes.length], LARGE - at);
      sources.add(
          i % 3 == 0
              ? ByteBuffer.allocateDirect(size).put(sent, at, size).flip()
              : ByteBuffer.wrap(sent, at, size));
      targets.add(ByteBuffer.wrap(received, at, size));
      at += size;
    }

    Future<Long> written =
        ends.threads.submit(() -> client.write(sources.toArray(ByteBuffer[]::new)));
    ByteBuffer[] into = targets.toArray(ByteBuffer[]::new);
    for (long left = LARGE; left > 0; ) {
      left -= server.read(into);
    }

    assertEquals(LARGE, result(written));
    assertArrayEquals(sent, received);
  }

  @ParameterizedTest
  @ValueSource(longs = {0, -1})
  void shouldMoveAFileToAFile(long position, @TempDir Path folder) throws Exception {
    byte[] content = noise(LARGE);
    try (var from = FileChannel.open(Files.write(folder.resolve("from"), content));
        var to =
            FileChannel.open(
                folder.resolve("to"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      Future<Long> received =
          ends.threads.submit(() -> server.transferTo(to, position, Long.MAX_VALUE));

      assertEquals(LARGE, client.transferFrom(from, position, Long.MAX_VALUE));
      assertEquals(-1, client.transferFrom(from, position < 0 ? -1 : LARGE, 1));
      client.shutdownOutput();

      assertEquals(LARGE, result(received));
      assertEquals(position < 0 ? LARGE : 0, to.position());
      assertEquals(-1, server.transferTo(to, position, 1));
    }
    assertArrayEquals(content, Files.readAllBytes(folder.resolve("to")));
  }

  @Test
  void shouldKeepTheBytesThatAFileDidNotTake(@TempDir Path folder) throws Exception {
    client.write(text("kept"));
    FileChannel closed =
        FileChannel.open(folder.resolve("to"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    closed.close();

    assertThrows(ClosedChannelException.class, () -> server.transferTo(closed, 0, 4));

    assertArrayEquals(text("kept").array(), readFully(server, 4));
  }

  @Test
  void shouldLendWhatHasArrivedAndKeepWhatWasNotTaken() throws Exception {
    client.write(text("abcd"));
    await("all has arrived", () -> server.available() == 4);

    int taken =
        server.readInPlace(
            (memory, offset, length) -> {
              assertEquals(4, length);
              assertTrue(memory.isReadOnly());
              assertEquals('a', memory.get(ValueLayout.JAVA_BYTE, offset));
              assertThrows(
                  IllegalStateException.class, () -> server.tryRead(ByteBuffer.allocate(1)));
              return 1;
            },
            DEADLINE);

    assertEquals(1, taken);
    assertThrows(IllegalStateException.class, () -> server.tryReadInPlace((_, _, _) -> 4));
    assertArrayEquals(text("bcd").array(), readFully(server, 3));
  }

  @Test
  void shouldKeepLentMemoryThroughAnAbortAndLetTheWriterGoOn() throws Exception {
    client.write(text("x"));

    server.readInPlace(
        (memory, offset, _) -> {
          assertEquals(
              1,
              assertDoesNotThrow(() -> result(ends.threads.submit(() -> server.write(text("y"))))));
          assertArrayEquals(text("y").array(), readFully(client, 1));
          server.abort();
          client.abort();
          assertEquals('x', memory.get(ValueLayout.JAVA_BYTE, offset));
          return 1;
        },
        DEADLINE);

    assertNull(result(server.whenClosed()));
  }

  @Test
  void shouldShowReadinessAndConsumeNothing() throws Exception {
    assertFalse(server.isReadable());
    assertTrue(server.isWritable());

    client.write(text("ab"));
    client.shutdownOutput();
    await("the bytes arrive", server::isReadable);

    assertFalse(server.hasEnded());
    assertArrayEquals(text("ab").array(), readFully(server, 2));
    await("the end arrives", server::hasEnded);
    assertTrue(server.isReadable());
    assertEquals(-1, server.tryRead(ByteBuffer.allocate(1)));
  }

  @Test
  void shouldNeverShowAnEndBecauseAnotherThreadTookTheBytes() throws Exception {
    int count = 2_000;
    Future<byte[]> read = ends.threads.submit(() -> readFully(server, count));

    for (int i = 0; i < count; i++) {
      client.write(text("x"));
      assertFalse(server.hasEnded());
    }

    assertEquals(count, result(read).length);
  }

  @Test
  void shouldReportRoomToALoopAfterAShortWrite() throws Exception {
    try (EventLoop loop = ends.clients.newEventLoop()) {
      var writable = new AtomicBoolean();
      loop.register(
          client,
          new EventLoop.Handler() {
            @Override
            public void onReadable() {}

            @Override
            public void onWritable() {
              writable.set(true);
            }
          });
      ByteBuffer chunk = ByteBuffer.allocateDirect(1 << 16);
      int sent = 0;
      do {
        loop.run(Duration.ZERO);
        writable.set(false);
        sent += client.tryWrite(chunk.clear());
      } while (!chunk.hasRemaining());

      int total = sent;
      Future<byte[]> read = ends.threads.submit(() -> readFully(server, total));
      while (!writable.get()) {
        assertTrue(loop.run(DEADLINE) > 0);
      }
      assertEquals(total, result(read).length);
      await("there is room", client::isWritable);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void shouldEndASleepingReadForDataShutdownAndClose(boolean virtual) throws Exception {
    Thread.Builder threads = virtual ? Thread.ofVirtual() : Thread.ofPlatform();
    Callable<Integer> read = () -> server.read(ByteBuffer.allocate(8));

    Future<Integer> forData = ends.blocked(ends.servers, threads, read);
    client.write(text("abc"));
    assertEquals(3, result(forData));

    Future<Integer> forShutdown = ends.blocked(ends.servers, threads, read);
    server.shutdownInput();
    assertEquals(-1, result(forShutdown));

    Future<Integer> forClose =
        ends.blocked(ends.clients, threads, () -> client.read(ByteBuffer.allocate(8)));
    client.close();
    assertInstanceOf(
        ClosedChannelException.class,
        assertThrows(ExecutionException.class, () -> result(forClose)).getCause());
  }

  @Test
  void shouldSurviveInterruptsAndTimeouts() throws Exception {
    for (int round = 0; round < 2; round++) {
      var reader = new AtomicReference<Thread>();
      Future<Boolean> read =
          ends.blocked(
              ends.servers,
              Thread.ofPlatform(),
              () -> {
                reader.set(Thread.currentThread());
                assertThrows(
                    InterruptedIOException.class, () -> server.read(ByteBuffer.allocate(1)));
                return Thread.currentThread().isInterrupted();
              });
      reader.get().interrupt();
      assertTrue(result(read));
    }
    assertThrows(
        SocketTimeoutException.class,
        () -> server.read(ByteBuffer.allocate(1), Duration.ofMillis(2)));

    client.write(text("a"));
    assertArrayEquals(text("a").array(), readFully(server, 1));
  }

  @Test
  void shouldDeliverAfterACloseAndSaySo() throws Exception {
    byte[] sent = noise(30_000);
    client.write(ByteBuffer.wrap(sent));
    CompletableFuture<Void> closed = client.whenClosed();
    assertFalse(closed.isDone());

    client.close();

    assertNull(result(closed));
    assertArrayEquals(sent, readFully(server, sent.length));
    assertEquals(-1, server.read(ByteBuffer.allocate(1), DEADLINE));
  }

  @Test
  void shouldKeepNoBufferOfTheCallersAlive() throws Exception {
    List<WeakReference<ByteBuffer>> used = exchangeThroughNewBuffers();

    await(
        "the buffers are collected",
        () -> {
          System.gc();
          return used.stream().allMatch(buffer -> buffer.refersTo(null));
        });
    assertTrue(client.isOpen());
  }

  private List<WeakReference<ByteBuffer>> exchangeThroughNewBuffers() throws IOException {
    ByteBuffer source = ByteBuffer.allocateDirect(1);
    ByteBuffer target = ByteBuffer.allocateDirect(1);
    client.write(source);
    assertEquals(1, server.read(target, DEADLINE));
    return List.of(new WeakReference<>(source), new WeakReference<>(target));
  }

  @Test
  void shouldAllocateNothingForBuffersInRotation() throws Exception {
    var memory = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    List<ByteBuffer> buffers =
        Stream.generate(() -> ByteBuffer.allocateDirect(64)).limit(9).toList();
    int rounds = 500;

    await(
        "a run of exchanges allocates less than a byte for each",
        () -> {
          long before = memory.getCurrentThreadAllocatedBytes();
          for (int i = 0; i < rounds; i++) {
            ByteBuffer buffer = buffers.get(i % buffers.size());
            client.write(buffer.clear());
            for (buffer.clear(); buffer.hasRemaining(); ) {
              server.read(buffer);
            }
          }
          return memory.getCurrentThreadAllocatedBytes() - before < rounds;
        });
  }

  @Test
  void shouldConnectFromAChosenAddress() throws Exception {
    String uri =
        ends.listener.uri() + (way == Ends.Way.TCP ? "?" : "&") + "local-address=127.0.0.7";
    try (ByteStream chosen = ends.clients.connectStream(uri);
        Connection accepted = ends.listener.accept(DEADLINE)) {
      assertEquals(way.provider, chosen.path().provider());
      assertEquals("127.0.0.7", accepted.remoteAddress().getAddress().getHostAddress());
      assertEquals(chosen.localAddress(), accepted.remoteAddress());
    }
  }

  @Test
  void shouldUseTheProgramsOwnSocketsAndKeepTheirOptions() throws Exception {
    String scheme = way == Ends.Way.TCP ? "tcp" : "smc-r";
    ServerSocketChannel port =
        ends.servers.newServerSocket(scheme).bind(new InetSocketAddress("127.0.0.1", 0));
    SocketChannel socket = ends.clients.newSocket(scheme, StandardProtocolFamily.INET).bind(null);
    int clientPort = socket.socket().getLocalPort();

    try (Listener<ByteStream> listener = ends.servers.listenStreams(way.uri, port);
        var stream = (ByteStream) result(ends.clients.connectAsync(listener.uri(), socket));
        ByteStream accepted = listener.accept(DEADLINE)) {
      assertEquals(way.provider, stream.path().provider());
      assertEquals(clientPort, accepted.remoteAddress().getPort());
      assertFalse(stream.socket().orElseThrow().getOption(StandardSocketOptions.TCP_NODELAY));
      assertEquals(
          way == Ends.Way.TCP ? Optional.of(socket) : Optional.empty(), stream.detachSocket());
      assertEquals(way != Ends.Way.TCP, stream.isOpen());
      assertTrue(socket.isOpen());
    } finally {
      socket.close();
    }
  }
}
