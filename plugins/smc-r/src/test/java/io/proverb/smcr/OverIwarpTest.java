package io.proverb.smcr;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.ByteStream;
import io.proverb.Listener;
import io.proverb.core.ProverbRuntime;
import io.proverb.iwarp.IwarpProvider;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** SMC-R on the iwarp provider, over real sockets. With no shm there is no local rendezvous. */
class OverIwarpTest {
  private static final String NAMED = "?provider=iwarp&fallback=false";

  private final ProverbRuntime server = newEnd();
  private final ProverbRuntime client = newEnd();

  private static ProverbRuntime newEnd() {
    ProverbRuntime end = ProverbRuntime.create(Map.of("jmx", "false", "dispatchers", "2"));
    end.add(new SmcR());
    end.add(new IwarpProvider());
    return end;
  }

  @AfterEach
  void close() {
    client.close();
    server.close();
  }

  @Test
  void shouldCarryStreamsWithNoOtherSetting() throws Exception {
    Listener<ByteStream> listener = server.listenStreams("smc-r://127.0.0.1:0" + NAMED);
    byte[] content = new byte[3_000_001];
    new Random(1).nextBytes(content);
    for (int connection = 0; connection < 4; connection++) {
      ByteStream near = client.connectStream(listener.uri());
      try (ByteStream far = listener.accept()) {
        assertEquals("smc-r v2.1 over iwarp (tcp)", near.path().toString());
        assertEquals("smc-r v2.1 over iwarp (tcp)", far.path().toString());
        var writing =
            new FutureTask<>(
                () -> {
                  try (near) {
                    return near.write(ByteBuffer.wrap(content));
                  }
                });
        Thread.ofPlatform().start(writing);
        ByteBuffer copy = ByteBuffer.allocate(content.length + 1);
        while (far.read(copy) >= 0) {
          assertTrue(copy.hasRemaining());
        }
        assertEquals(content.length, writing.get());
        assertEquals(ByteBuffer.wrap(content), copy.flip());
      }
    }
  }

  @Test
  void shouldLeaveIwarpAloneUnlessItIsNamed() throws IOException {
    Listener<ByteStream> listener = server.listenStreams("smc-r://127.0.0.1:0?discovery=assume");
    try (ByteStream near = client.connectStream(listener.uri());
        ByteStream far = listener.accept()) {
      assertEquals(List.of("tcp", "tcp"), List.of(near.path().provider(), far.path().provider()));
    }
  }

  @Test
  void shouldShowAPlainServerNoByte() throws IOException {
    try (var plain = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String uri = "smc-r://127.0.0.1:" + plain.getLocalPort();
      try (ByteStream near = client.connectStream(uri + "?provider=iwarp");
          Socket far = plain.accept()) {
        assertEquals("tcp", near.path().protocol());
        near.shutdownOutput();
        assertEquals(-1, far.getInputStream().read());
      }
      assertThrows(ConnectException.class, () -> client.connectStream(uri + NAMED));
      try (Socket far = plain.accept()) {
        assertThrows(SocketException.class, () -> far.getInputStream().read());
      }
    }
  }
}
