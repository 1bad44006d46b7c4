package io.proverb.sockets;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.ByteStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketImpl;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.NetworkChannel;
import java.nio.file.Path;
import java.util.Properties;
import jdk.net.ExtendedSocketOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProverbSocketFactoryTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  @Test
  void shouldUseSmcrOnTheSharedInstanceByDefault() throws IOException {
    try (ProverbServerSocket listener =
            new ProverbServerSocketFactory().createServerSocket(0, 1, LOOPBACK);
        ProverbSocket socket =
            new ProverbSocketFactory().createSocket(LOOPBACK, listener.getLocalPort())) {
      assertEquals("shm", socket.path().orElseThrow().provider());
      assertSame(StreamProfile.standard().proverb(), StreamProfile.of("tcp").proverb());
    }
  }

  @Test
  void shouldReachAPlainServerUnlessTheDriversPropertiesForbidFallback() throws IOException {
    var properties = new Properties();
    properties.setProperty("user", "someone");
    properties.setProperty("socketFactoryArg", "smc-r?provider=shm");
    try (var plain = new ServerSocket(0, 10, LOOPBACK);
        ProverbSocket socket =
            new ProverbSocketFactory(properties).createSocket(LOOPBACK, plain.getLocalPort())) {
      assertTrue(socket.path().orElseThrow().isFallback());
      properties.setProperty("proverb.fallback", "false");
      assertThrows(
          ConnectException.class,
          () -> new ProverbSocketFactory(properties).createSocket(LOOPBACK, plain.getLocalPort()));
    }
  }

  @Test
  void shouldGiveTheKernelTheOptionsOfAFallback() throws IOException {
    SocketImpl impl = ProverbSocketImpls.newClient(StreamProfile::standard);
    try (var plain = new ServerSocket(0, 10, LOOPBACK);
        Socket socket = new Socket(impl) {}) {
      socket.setKeepAlive(true);
      socket.connect(plain.getLocalSocketAddress());
      socket.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, 77);
      ByteStream stream = ProverbSocketImpls.stream(impl).orElseThrow();
      NetworkChannel kernel = stream.socket().orElseThrow();
      assertTrue(stream.path().isFallback());
      assertTrue(kernel.getOption(StandardSocketOptions.SO_KEEPALIVE));
      assertEquals(77, kernel.getOption(ExtendedSocketOptions.TCP_KEEPIDLE));
    }
  }

  @Test
  void shouldLingerUntilALateReaderHasEverything() throws Exception {
    SocketImpl impl = ProverbSocketImpls.newClient(StreamProfile::standard);
    try (ServerSocket listener =
            new ProverbServerSocketFactory().createServerSocket(0, 1, LOOPBACK);
        Socket socket = new Socket(impl) {}) {
      socket.connect(listener.getLocalSocketAddress());
      socket.setSoLinger(true, 100);
      ByteStream stream = ProverbSocketImpls.stream(impl).orElseThrow();
      int written = stream.tryWrite(ByteBuffer.allocate(16 << 20));
      var closing =
          SocketPairs.start(
              Thread.ofPlatform(),
              () -> {
                socket.close();
                return stream.whenClosed().isDone();
              });
      try (Socket accepted = listener.accept()) {
        assertEquals(written, accepted.getInputStream().readAllBytes().length);
        assertTrue(closing.result());
      }
    }
  }

  @Test
  void shouldTimeOutOrCloseWhileAHandshakeGetsNoAnswer() throws Exception {
    var factory = new ProverbSocketFactory("?discovery=assume&connect-timeout=60s");
    try (var silent = new ServerSocket(0, 10, LOOPBACK)) {
      Socket impatient = factory.createSocket();
      assertThrows(
          SocketTimeoutException.class,
          () -> impatient.connect(silent.getLocalSocketAddress(), 50));
      assertTrue(impatient.isClosed());

      Socket closed = factory.createSocket();
      var connecting =
          SocketPairs.blocked(
              Thread.ofPlatform(),
              () -> {
                closed.connect(silent.getLocalSocketAddress());
                return null;
              });
      closed.close();
      assertInstanceOf(SocketException.class, connecting.failure());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "smc-r?colour=red, colour",
    "fallback=false, smc-r?fallback=false",
    "smc-r://host:1, like smc-r?"
  })
  void shouldRejectABadProfileAtOnce(String profile, String hint) {
    var e = assertThrows(IllegalArgumentException.class, () -> new ProverbSocketFactory(profile));
    assertTrue(e.getMessage().contains(hint), e.getMessage());
  }

  /** Writes as much as the path holds for a peer that does not read yet, closes and exits. */
  static final class WriteAndExit {
    static void main(String[] args) throws IOException {
      long written = 0;
      var address = new InetSocketAddress(LOOPBACK, Integer.parseInt(args[0]));
      try (var stream = (ByteStream) StreamProfile.standard().connect(address).join()) {
        for (int count = 1; count > 0; written += count) {
          count = stream.tryWrite(ByteBuffer.allocate(1 << 20));
        }
      }
      System.out.println(written);
    }
  }

  @Test
  void shouldDeliverWhatAClosedConnectionHeldWhenItsProcessExits() throws Exception {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    try (ProverbServerSocket listener =
        new ProverbServerSocketFactory().createServerSocket(0, 1, LOOPBACK)) {
      Process writer =
          new ProcessBuilder(
                  java,
                  "--enable-native-access=ALL-UNNAMED",
                  "-XX:TieredStopAtLevel=1",
                  "-cp",
                  System.getProperty("java.class.path"),
                  WriteAndExit.class.getName(),
                  "" + listener.getLocalPort())
              .start();
      try (ProverbSocket socket = listener.accept()) {
        assertEquals("smc-r", socket.path().orElseThrow().protocol());
        long written = Long.parseLong(writer.inputReader().readLine());
        assertEquals(written, socket.getInputStream().readAllBytes().length);
      }
      assertEquals(0, writer.waitFor());
    }
  }
}
