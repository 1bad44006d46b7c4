package io.proverb.nio;

import static java.nio.channels.SelectionKey.OP_ACCEPT;
import static java.nio.channels.SelectionKey.OP_CONNECT;
import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.ConnectionPendingException;
import java.nio.channels.DatagramChannel;
import java.nio.channels.IllegalBlockingModeException;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource
class SelectorTest extends Fixture {
  SelectorTest(Mode mode) throws IOException {
    super(mode);
  }

  @Test
  void shouldConnectAndAcceptWithoutBlocking() throws IOException {
    SocketChannel client = newChannel();
    SelectionKey connecting = register(client, OP_CONNECT);
    if (!client.connect(listener.getLocalAddress())) {
      assertTrue(client.isConnectionPending());
      assertThrows(
          ConnectionPendingException.class, () -> client.connect(listener.getLocalAddress()));
      assertEquals(OP_CONNECT, awaitReady(connecting));
      assertTrue(client.finishConnect());
    }
    connecting.interestOps(OP_READ);
    SelectionKey accepting = register(listener, OP_ACCEPT);
    assertEquals(OP_ACCEPT, awaitReady(accepting));
    assertEquals(OP_ACCEPT, awaitReady(accepting));

    send(checkPath(own(listener.accept())), "hello");

    assertEquals(OP_READ, awaitReady(connecting));
    assertEquals("hello", receive(client));
    assertNull(listener.accept());
  }

  @Test
  void shouldSelectARefusedConnect() throws IOException {
    SocketChannel client = newChannel();
    SelectionKey key = register(client, OP_CONNECT);
    client.connect(own(SocketChannel.open()).bind(ANY_PORT).getLocalAddress());

    assertEquals(OP_CONNECT, awaitReady(key));
    assertThrows(ConnectException.class, client::finishConnect);
    assertFalse(client.isOpen() || key.isValid());
  }

  @Test
  void shouldReportAKeyForAsLongAsItIsReadyAndOfInterest() throws IOException {
    Pair pair = connect();
    SelectionKey key = register(pair.server(), OP_READ);
    assertEquals(0, selector.selectNow());
    send(pair.client(), "ab");
    assertEquals(OP_READ, awaitReady(key));
    assertEquals(1, pair.server().read(ByteBuffer.allocate(1)));
    assertEquals(OP_READ, awaitReady(key));

    key.interestOps(0);
    assertEquals(0, selector.select(2));
    assertEquals(0, key.interestOpsOr(OP_READ));
    assertEquals(OP_READ, awaitReady(key));

    assertEquals("b", receive(pair.server()));
    assertEquals(0, selector.select(2));
    pair.client().close();
    assertEquals(OP_READ, awaitReady(key));
    assertEquals(-1, pair.server().read(ByteBuffer.allocate(1)));
    assertEquals(OP_READ, awaitReady(key));
  }

  @Test
  void shouldExtendTheReadySetOfAKeyThatStaysSelected() throws IOException {
    Pair pair = connect();
    SelectionKey key = register(pair.server(), OP_WRITE);
    assertEquals(1, selector.select());
    assertEquals(0, selector.select());
    send(pair.client(), "x");

    key.interestOps(OP_READ);

    assertEquals(1, selector.select());
    assertEquals(OP_READ | OP_WRITE, key.readyOps());
    assertThrows(UnsupportedOperationException.class, () -> selector.selectedKeys().add(key));
    assertThrows(UnsupportedOperationException.class, () -> selector.keys().remove(key));
    assertThrows(IllegalArgumentException.class, () -> key.interestOps(OP_ACCEPT));
  }

  @Test
  void shouldMoveMoreThanFitsFromOneThread() throws IOException {
    Pair pair = connect();
    ByteBuffer source = ByteBuffer.allocateDirect(8 << 20).put(random(8 << 20)).flip();
    ByteBuffer target = ByteBuffer.allocateDirect(source.capacity());
    SelectionKey writing = register(pair.client(), OP_WRITE);
    register(pair.server(), OP_READ);

    while (target.hasRemaining()) {
      assertTrue(selector.select(PATIENCE_MS) > 0);
      if (selector.selectedKeys().contains(writing)) {
        pair.client().write(source);
        writing.interestOps(source.hasRemaining() ? OP_WRITE : 0);
      } else {
        assertTrue(pair.server().read(target) > 0);
      }
      selector.selectedKeys().clear();
    }

    assertEquals(source.clear(), target.clear());
  }

  @Test
  void shouldLetAChannelBlockAsSoonAsItsKeyIsCancelled() throws IOException {
    Pair pair = connect();
    for (int round = 0; round < 20; round++) {
      SelectionKey key = register(pair.server(), OP_READ);
      send(pair.client(), "request");
      assertEquals(OP_READ, awaitReady(key));
      assertThrows(IllegalBlockingModeException.class, () -> pair.server().configureBlocking(true));

      key.cancel();
      pair.server().configureBlocking(true);

      assertEquals("request", receive(pair.server()));
      assertThrows(CancelledKeyException.class, key::interestOps);
      assertEquals(0, selector.selectNow());
      assertTrue(selector.keys().isEmpty());
    }
  }

  @Test
  void shouldTellEachOfTwoSelectorsWhileTheOtherRests() throws IOException {
    Pair pair = connect();
    SelectionKey first = register(pair.server(), OP_READ);
    SelectionKey second = pair.server().register(own(provider.openSelector()), OP_READ);
    for (SelectionKey key : List.of(first, second, first)) {
      assertEquals(0, key.selector().selectNow());
      send(pair.client(), "x");
      assertEquals(OP_READ, awaitReady(key));
      assertEquals("x", receive(pair.server()));
    }

    selector.close();
    send(pair.client(), "y");

    assertFalse(first.isValid());
    assertEquals(OP_READ, awaitReady(second));
  }

  @Test
  void shouldEndAWaitOnWakeupInterruptAndClose() throws Exception {
    register(connect().server(), OP_READ);
    selector.wakeup();
    assertEquals(0, selector.select());

    Background<Integer> woken = startBlocked("select", selector::select);
    selector.wakeup();
    assertEquals(0, woken.get());

    Background<Boolean> interrupted =
        startBlocked("select", () -> selector.select() == 0 && Thread.interrupted());
    interrupted.thread().interrupt();
    assertTrue(interrupted.get());

    Background<Integer> closed = startBlocked("select", selector::select);
    selector.close();
    assertEquals(0, closed.get());
    assertThrows(ClosedSelectorException.class, selector::selectNow);
    assertThrows(ClosedSelectorException.class, () -> register(listener, OP_ACCEPT));
  }

  @Test
  void shouldWaitOutItsTimeoutThroughEventsOfNoInterest() throws IOException {
    Pair pair = connect();
    register(pair.server(), 0);
    send(pair.client(), "unwanted");
    selector.wakeup().selectNow();
    long startNs = System.nanoTime();

    assertEquals(0, selector.select(20));

    assertTrue(System.nanoTime() - startNs >= 19_000_000);
  }

  @Test
  void shouldPassReadyKeysToAnActionAndLoseNoneWhenItThrows() throws IOException {
    SelectionKey one = register(connect().server(), OP_WRITE);
    SelectionKey two = register(connect().server(), OP_WRITE);
    assertThrows(IllegalStateException.class, () -> selector.select(_ -> selectAgain()));
    Set<SelectionKey> seen = new HashSet<>();

    assertEquals(2, selector.select(seen::add));

    assertEquals(Set.of(one, two), seen);
    assertTrue(selector.selectedKeys().isEmpty());
  }

  private void selectAgain() {
    try {
      selector.selectNow();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void shouldTakePipesDatagramsAndUnixSocketsBesideStreams(@TempDir Path folder)
      throws IOException {
    Pair pair = connect();
    SelectionKey stream = register(pair.server(), OP_READ);
    Pipe pipe = provider.openPipe();
    SelectionKey piped = register(own(pipe.source()), OP_READ);
    DatagramChannel datagrams = own(provider.openDatagramChannel()).bind(ANY_PORT);
    SelectionKey datagram = register(datagrams, OP_READ);
    var address = UnixDomainSocketAddress.of(folder.resolve("s"));
    ServerSocketChannel unix =
        own(provider.openServerSocketChannel(StandardProtocolFamily.UNIX)).bind(address);
    SelectionKey accepting = register(unix, OP_ACCEPT);

    own(pipe.sink()).write(US_ASCII.encode("pipe"));
    assertEquals(OP_READ, awaitReady(piped));
    assertEquals("pipe", receive(pipe.source()));

    datagrams.connect(datagrams.getLocalAddress()).disconnect();
    datagrams.send(US_ASCII.encode("datagram"), datagrams.getLocalAddress());
    assertEquals(OP_READ, awaitReady(datagram));
    assertNotNull(datagrams.receive(ByteBuffer.allocate(9)));

    SocketChannel caller = own(provider.openSocketChannel(StandardProtocolFamily.UNIX));
    caller.connect(address);
    assertEquals(OP_ACCEPT, awaitReady(accepting));
    send(own(unix.accept()), "unix");
    assertEquals("unix", receive(caller));

    send(pair.client(), "stream");
    assertEquals(OP_READ, awaitReady(stream));
  }

  @Test
  void shouldFreeTheDescriptorOfTheJdksChannelThatWasClosedWhileRegistered() throws IOException {
    Pipe pipe = Pipe.open();
    register(pipe.sink(), 0);
    selector.selectNow();

    pipe.sink().close();
    selector.selectNow();

    own(pipe.source()).configureBlocking(false);
    assertEquals(-1, pipe.source().read(ByteBuffer.allocate(1)));
  }
}
