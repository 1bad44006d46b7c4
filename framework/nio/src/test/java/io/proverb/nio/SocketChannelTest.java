package io.proverb.nio;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertThrowsExactly;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.OutputStream;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.AlreadyBoundException;
import java.nio.channels.AlreadyConnectedException;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.Channels;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.NoConnectionPendingException;
import java.nio.channels.NotYetBoundException;
import java.nio.channels.NotYetConnectedException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnresolvedAddressException;
import java.nio.channels.UnsupportedAddressTypeException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import jdk.net.ExtendedSocketOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource
class SocketChannelTest extends Fixture {
  private static final int MORE_THAN_ANY_BUFFER = 32 << 20;

  SocketChannelTest(Mode mode) throws IOException {
    super(mode);
  }

  @Test
  void shouldGoThroughItsStates() throws IOException {
    SocketChannel channel = newChannel();
    ByteBuffer buffer = ByteBuffer.allocate(1);
    assertSame(provider, channel.provider());
    assertNull(channel.getLocalAddress());
    assertNull(channel.getRemoteAddress());
    assertThrows(NotYetConnectedException.class, () -> channel.read(buffer));
    assertThrows(NotYetConnectedException.class, () -> channel.write(buffer));
    assertThrows(NotYetConnectedException.class, channel::shutdownOutput);
    assertThrows(NoConnectionPendingException.class, channel::finishConnect);
    assertThrows(
        UnresolvedAddressException.class,
        () -> channel.connect(InetSocketAddress.createUnresolved("x", 1)));
    assertThrows(
        UnsupportedAddressTypeException.class,
        () -> channel.connect(UnixDomainSocketAddress.of("x")));

    channel.connect(listener.getLocalAddress());
    SocketChannel accepted = own(listener.accept());
    assertTrue(channel.isConnected() && channel.finishConnect() && accepted.isBlocking());
    assertEquals(listener.getLocalAddress(), channel.getRemoteAddress());
    assertEquals(channel.getLocalAddress(), accepted.getRemoteAddress());
    assertThrows(
        AlreadyConnectedException.class, () -> channel.connect(listener.getLocalAddress()));
    assertThrows(AlreadyBoundException.class, () -> channel.bind(null));
    assertThrows(IllegalArgumentException.class, () -> channel.read(buffer.asReadOnlyBuffer()));
    assertEquals(0, channel.read(ByteBuffer.allocate(0)));

    channel.close();
    assertFalse(channel.isConnected());
    assertThrowsExactly(ClosedChannelException.class, () -> channel.read(buffer));
    assertThrowsExactly(ClosedChannelException.class, () -> channel.write(buffer));
    assertThrowsExactly(ClosedChannelException.class, channel::getLocalAddress);
    assertEquals(-1, accepted.read(buffer));
  }

  @Test
  void shouldGoThroughAListenersStates() throws IOException {
    ServerSocketChannel server = own(provider.openServerSocketChannel());
    assertThrows(NotYetBoundException.class, server::accept);
    assertThrows(BindException.class, () -> server.bind(listener.getLocalAddress()));
    server.bind(ANY_PORT).configureBlocking(false);
    assertThrows(AlreadyBoundException.class, () -> server.bind(ANY_PORT));
    assertNull(server.accept());

    SocketAddress address = server.getLocalAddress();
    server.close();
    assertThrowsExactly(ClosedChannelException.class, server::accept);
    own(provider.openServerSocketChannel()).bind(address);
  }

  @Test
  void shouldCloseWhenRefused() throws IOException {
    SocketAddress deaf = own(SocketChannel.open()).bind(ANY_PORT).getLocalAddress();
    SocketChannel channel = newChannel();

    var refusal = assertThrows(ConnectException.class, () -> channel.connect(deaf));

    assertTrue(refusal.getMessage().contains("Connection refused"), refusal::toString);
    assertFalse(channel.isOpen());
  }

  @Test
  void shouldConnectFromTheBoundPortOverIpv4() throws IOException {
    ServerSocketChannel server =
        own(provider.openServerSocketChannel(StandardProtocolFamily.INET)).bind(ANY_PORT);
    SocketChannel channel = own(provider.openSocketChannel(StandardProtocolFamily.INET));
    SocketAddress bound = channel.bind(ANY_PORT).getLocalAddress();

    channel.connect(server.getLocalAddress());

    assertEquals(bound, checkPath(own(server.accept())).getRemoteAddress());
    assertFalse(channel.getOption(StandardSocketOptions.SO_REUSEADDR));
  }

  @Test
  void shouldKeepOptionsThroughConnectingAndAfterAReset() throws IOException {
    SocketChannel channel = newChannel();
    assertEquals(own(SocketChannel.open()).supportedOptions(), channel.supportedOptions());
    channel.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
    channel.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, 77);
    assertThrows(
        IllegalArgumentException.class,
        () -> channel.setOption(StandardSocketOptions.SO_SNDBUF, -1));
    assertThrows(
        UnsupportedOperationException.class,
        () -> channel.getOption(StandardSocketOptions.SO_BROADCAST));
    channel.connect(listener.getLocalAddress());
    SocketChannel accepted = own(listener.accept());
    assertFalse(channel.getOption(StandardSocketOptions.TCP_NODELAY));
    assertFalse(accepted.getOption(StandardSocketOptions.TCP_NODELAY));

    accepted.setOption(StandardSocketOptions.SO_LINGER, 0).close();

    assertThrows(SocketException.class, () -> receive(channel));
    assertEquals(77, channel.getOption(ExtendedSocketOptions.TCP_KEEPIDLE));
    assertTrue(channel.getOption(StandardSocketOptions.SO_KEEPALIVE));
    assertTrue(
        channel
            .setOption(StandardSocketOptions.TCP_NODELAY, true)
            .getOption(StandardSocketOptions.TCP_NODELAY));
  }

  @Test
  void shouldGatherAndScatter() throws IOException {
    Pair pair = connect();
    ByteBuffer[] parts = {
      US_ASCII.encode("no"),
      US_ASCII.encode("ab"),
      ByteBuffer.allocateDirect(0),
      US_ASCII.encode("cde")
    };
    ByteBuffer[] targets = {ByteBuffer.allocateDirect(3), ByteBuffer.allocate(9)};

    assertEquals(5, pair.client().write(parts, 1, 3));

    assertEquals(5, pair.server().read(targets));
    assertEquals(
        "abc|de", US_ASCII.decode(targets[0].flip()) + "|" + US_ASCII.decode(targets[1].flip()));
    assertThrows(IndexOutOfBoundsException.class, () -> pair.client().write(parts, 3, 2));
  }

  @Test
  void shouldMoveFilesInBothDirections(@TempDir Path folder) throws Exception {
    Pair pair = connect();
    byte[] content = random(3_000_001);
    FileChannel source = own(FileChannel.open(Files.write(folder.resolve("source"), content)));
    FileChannel copy =
        own(FileChannel.open(Files.createFile(folder.resolve("copy")), StandardOpenOption.WRITE));
    Background<Long> received =
        start(() -> ProverbChannels.transferFrom(copy, pair.server(), 0, Long.MAX_VALUE));

    for (long at = 0; at < content.length; ) {
      at += ProverbChannels.transferTo(source, at, Long.MAX_VALUE, pair.client());
    }
    assertEquals(0, ProverbChannels.transferTo(source, content.length, 1, pair.client()));
    pair.client().close();

    assertEquals(content.length, received.get());
    assertEquals(0, source.position() + copy.position());
    assertArrayEquals(content, Files.readAllBytes(folder.resolve("copy")));
  }

  @Test
  void shouldShutEachDirectionAlone() throws Exception {
    Pair pair = connect();
    pair.client().shutdownOutput();
    assertThrows(ClosedChannelException.class, () -> send(pair.client(), "x"));
    assertEquals(-1, pair.server().read(ByteBuffer.allocate(1)));
    send(pair.server(), "still");
    assertEquals("still", receive(pair.client()));

    Background<Integer> reader =
        startBlocked("read", () -> pair.client().read(ByteBuffer.allocate(1)));
    pair.client().shutdownInput();

    assertEquals(-1, reader.get());
    assertTrue(pair.client().isOpen());
  }

  @Test
  void shouldEndBlockedCallsOnClose() throws IOException {
    Pair pair = connect();
    var reader = startBlocked("read", () -> receive(pair.client()));
    var acceptor = startBlocked("accept", listener::accept);

    pair.client().close();
    listener.close();

    assertEquals(AsynchronousCloseException.class, reader.failure().getClass());
    assertEquals(AsynchronousCloseException.class, acceptor.failure().getClass());
  }

  @Test
  void shouldCloseWhenABlockedCallIsInterrupted() throws IOException {
    SocketChannel read = connect().client();
    SocketChannel written = connect().client();
    List<Background<?>> calls =
        List.of(
            startBlocked("read", () -> receive(read)),
            startBlocked(
                "write",
                () -> {
                  ByteBuffer bytes = ByteBuffer.allocateDirect(MORE_THAN_ANY_BUFFER);
                  return written.write(bytes) + written.write(bytes);
                }),
            startBlocked("accept", listener::accept));

    calls.forEach(call -> call.thread().interrupt());

    calls.forEach(call -> assertInstanceOf(ClosedByInterruptException.class, call.failure()));
    assertFalse(read.isOpen() || written.isOpen() || listener.isOpen());
  }

  @Test
  void shouldHeedAnEarlierInterruptOnlyInBlockingMode() throws IOException {
    Pair pair = connect();
    pair.client().configureBlocking(false);
    Thread.currentThread().interrupt();
    try {
      send(pair.client(), "goes");
      assertThrows(ClosedByInterruptException.class, () -> receive(pair.server()));
    } finally {
      assertTrue(Thread.interrupted());
    }
    assertFalse(pair.server().isOpen());
  }

  @Test
  void shouldServeVirtualThreads() throws Exception {
    Pair pair = connect();
    byte[] content = random(2 << 20);
    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      Future<byte[]> received =
          threads.submit(() -> Channels.newInputStream(pair.server()).readAllBytes());
      threads
          .submit(
              () -> {
                try (OutputStream out = Channels.newOutputStream(pair.client())) {
                  out.write(content);
                  return 0;
                }
              })
          .get();
      assertArrayEquals(content, received.get());
    }
  }
}
