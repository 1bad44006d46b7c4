package io.proverb.nio;

import static java.nio.channels.SelectionKey.OP_CONNECT;
import static java.nio.channels.SelectionKey.OP_READ;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.SelectorProvider;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Our channels against peers that know nothing of Proverb. */
class FallbackTest extends Fixture {
  private final SelectorProvider lenient = Mode.provider("smc-r");

  FallbackTest() throws IOException {
    super(Mode.JDK);
  }

  @Test
  void shouldReachAPlainServerThroughASelector() throws IOException {
    SocketChannel client = own(lenient.openSocketChannel());
    SelectionKey key =
        client.configureBlocking(false).register(own(lenient.openSelector()), OP_CONNECT | OP_READ);
    client.connect(listener.getLocalAddress());
    send(own(listener.accept()), "the server speaks first");

    assertEquals(OP_CONNECT, awaitReady(key));
    assertTrue(client.finishConnect());

    assertEquals(OP_READ, awaitReady(key));
    assertEquals("the server speaks first", receive(client));
    assertTrue(ProverbChannels.path(client).orElseThrow().isFallback());
  }

  @Test
  void shouldServePlainAndSmcClientsFromOneSelector() throws IOException {
    ServerSocketChannel server = own(lenient.openServerSocketChannel()).bind(ANY_PORT);
    Selector shared = own(lenient.openSelector());
    List<String> protocols = new ArrayList<>();
    for (SocketChannel client : List.of(newChannel(), own(lenient.openSocketChannel()))) {
      client.connect(server.getLocalAddress());
      SocketChannel accepted = own(server.accept());
      SelectionKey key = accepted.configureBlocking(false).register(shared, OP_READ);
      send(client, "hello");
      assertEquals(OP_READ, awaitReady(key));
      assertEquals("hello", receive(accepted));
      protocols.add(ProverbChannels.path(accepted).orElseThrow().protocol());
    }
    assertEquals(List.of("tcp", "smc-r"), protocols);
  }

  @Test
  void shouldFailWithTheReasonWhenFallbackIsOff() throws IOException {
    SocketChannel client = own(Mode.SMC_R.provider().openSocketChannel());

    var failure = assertThrows(IOException.class, () -> client.connect(listener.getLocalAddress()));

    assertTrue(failure.getMessage().contains("fallback"), failure::toString);
    assertFalse(client.isOpen());
  }
}
