package io.proverb.sockets;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.List;
import jdk.net.ExtendedSocketOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SocketBehaviourTest extends SocketPairs {
  @Test
  void shouldDeliverEverythingThatWasWrittenBeforeClose() throws Exception {
    byte[] data = random(6_000_000);
    var writer =
        start(
            Thread.ofPlatform(),
            () -> {
              try (OutputStream output = client.getOutputStream()) {
                output.write(data[0]);
                output.write(data, 1, 0);
                output.write(data, 1, data.length - 1);
              }
              return client.isClosed();
            });
    assertArrayEquals(data, server.getInputStream().readAllBytes());
    assertEquals(-1, server.getInputStream().read());
    assertTrue(writer.result());
  }

  @Test
  void shouldCheckArrayBoundsAndReadNothingIntoNothing() throws IOException {
    assertEquals(0, client.getInputStream().read(new byte[4], 4, 0));
    assertThrows(
        IndexOutOfBoundsException.class, () -> client.getInputStream().read(new byte[4], 2, 3));
    assertThrows(
        IndexOutOfBoundsException.class, () -> client.getOutputStream().write(new byte[4], -1, 1));
  }

  @Test
  void shouldStayUsableAfterATimeout() throws IOException {
    client.setSoTimeout(20);
    assertThrows(SocketTimeoutException.class, () -> client.getInputStream().read());
    client.setSoTimeout(0);
    server.getOutputStream().write(200);
    assertEquals(200, client.getInputStream().read());

    listener.setSoTimeout(20);
    assertThrows(SocketTimeoutException.class, listener::accept);
    listener.setSoTimeout(0);
    try (Socket second = sockets.createSocket(LOOPBACK, listener.getLocalPort());
        Socket accepted = listener.accept()) {
      assertEquals(second.getLocalPort(), accepted.getPort());
    }
  }

  @Test
  void shouldCountAvailableBytes() throws Exception {
    InputStream input = server.getInputStream();
    assertEquals(0, input.available());
    client.getOutputStream().write(new byte[100]);
    while (input.available() < 100) {
      Thread.sleep(1);
    }
    assertEquals(30, input.read(new byte[30]));
    assertEquals(70, input.available());
    server.shutdownInput();
    assertEquals(0, input.available());
    server.close();
    assertThrows(SocketException.class, input::available);
  }

  @Test
  void shouldReadOnAfterShutdownOutput() throws IOException {
    OutputStream output = client.getOutputStream();
    output.write(1);
    client.shutdownOutput();
    assertThrows(SocketException.class, () -> output.write(2));
    assertThrows(SocketException.class, client::shutdownOutput);
    assertArrayEquals(new byte[] {1}, server.getInputStream().readAllBytes());
    server.getOutputStream().write(3);
    assertEquals(3, client.getInputStream().read());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void shouldEndAWaitingReadOnShutdownInputAndWriteOn(boolean virtual) throws Exception {
    InputStream input = client.getInputStream();
    var reader =
        blocked(
            virtual ? Thread.ofVirtual() : Thread.ofPlatform(),
            () -> List.of(input.read(), Thread.interrupted()));
    client.shutdownInput();
    assertEquals(List.of(-1, false), reader.result());
    client.getOutputStream().write(4);
    assertEquals(4, server.getInputStream().read());
  }

  @Test
  void shouldEndWaitingCallsWhenAnotherThreadCloses() throws Exception {
    InputStream input = client.getInputStream();
    OutputStream output = client.getOutputStream();
    var reader = blocked(Thread.ofPlatform(), input::read);
    var writer =
        blocked(
            Thread.ofPlatform(),
            () -> {
              output.write(new byte[64 << 20]);
              return null;
            });
    var acceptor = blocked(Thread.ofPlatform(), listener::accept);
    client.close();
    listener.close();
    assertInstanceOf(SocketException.class, reader.failure());
    assertInstanceOf(SocketException.class, writer.failure());
    assertInstanceOf(SocketException.class, acceptor.failure());
    assertThrows(SocketException.class, input::read);
    assertThrows(SocketException.class, () -> output.write(1));
    assertThrows(SocketException.class, client::getSoTimeout);
    assertThrows(SocketException.class, listener::accept);
  }

  @Test
  void shouldLetAPlatformThreadReadOnThroughAnInterrupt() throws Exception {
    var reader =
        blocked(
            Thread.ofPlatform(),
            () -> {
              Thread.currentThread().interrupt();
              return List.of(client.getInputStream().read(), Thread.interrupted());
            });
    reader.thread().interrupt();
    server.getOutputStream().write(5);
    assertEquals(List.of(5, true), reader.result());
  }

  @Test
  void shouldCloseWhenAVirtualThreadIsInterrupted() throws Exception {
    var reader = blocked(Thread.ofVirtual(), () -> client.getInputStream().read());
    reader.thread().interrupt();
    assertInstanceOf(SocketException.class, reader.failure());
    assertTrue(client.isClosed());
  }

  @Test
  void shouldResetOnCloseWithALingerOfZero() throws IOException {
    client.setSoLinger(true, 0);
    client.close();
    assertThrows(SocketException.class, () -> server.getInputStream().read());
  }

  @Test
  void shouldFailWritesAfterTheFirstOnceThePeerHasClosed() throws IOException {
    server.close();
    assertEquals(-1, client.getInputStream().read());
    client.getOutputStream().write(1);
    byte[] block = new byte[1 << 16];
    assertThrows(
        SocketException.class,
        () -> {
          for (int i = 0; i < 10_000; i++) {
            client.getOutputStream().write(block);
          }
        });
  }

  @Test
  void shouldGiveWhatHadArrivedBeforeAReset() throws Exception {
    server.getOutputStream().write(new byte[100]);
    var input = new BufferedInputStream(client.getInputStream(), 10);
    while (input.available() < 100) {
      Thread.sleep(1);
    }
    server.setSoLinger(true, 0);
    server.close();
    assertThrows(
        SocketException.class,
        () -> {
          while (true) {
            client.getOutputStream().write(0);
          }
        });
    assertEquals(100, input.available());
    assertEquals(100, input.read(new byte[4096]));
    assertEquals(0, input.available());
  }

  @Test
  void shouldEndCleanlyThoughItsOwnInputIsUnread() throws Exception {
    client.getOutputStream().write(1);
    server.getOutputStream().write(new byte[1000]);
    while (server.getInputStream().available() == 0) {
      Thread.sleep(1);
    }
    server.close();
    assertEquals(1000, client.getInputStream().readAllBytes().length);
  }

  @Test
  void shouldTimeOutBehindAnotherReader() throws Exception {
    var first = blocked(Thread.ofPlatform(), () -> client.getInputStream().read());
    client.setSoTimeout(20);
    assertThrows(SocketTimeoutException.class, () -> client.getInputStream().read());
    server.getOutputStream().write(6);
    assertEquals(6, first.result());
  }

  @Test
  void shouldBindAClientToAChosenAddressOrAnyPort() throws IOException {
    var source = new InetSocketAddress("127.0.0.2", 0);
    for (InetSocketAddress local : Arrays.asList(source, null)) {
      try (Socket socket = sockets.createSocket();
          Socket rival = sockets.createSocket()) {
        socket.bind(local);
        int port = socket.getLocalPort();
        assertTrue(port > 0);
        assertThrows(BindException.class, () -> rival.bind(socket.getLocalSocketAddress()));
        socket.connect(listener.getLocalSocketAddress());
        try (Socket accepted = listener.accept()) {
          assertEquals(
              new InetSocketAddress(local == null ? LOOPBACK : source.getAddress(), port),
              accepted.getRemoteSocketAddress());
          assertEquals(accepted.getRemoteSocketAddress(), socket.getLocalSocketAddress());
          assertPath(socket);
        }
      }
    }
  }

  @Test
  void shouldCloseASocketThatIsUnreachable() throws Exception {
    sockets.createSocket().connect(listener.getLocalSocketAddress());
    try (Socket accepted = listener.accept()) {
      var end = start(Thread.ofPlatform(), () -> accepted.getInputStream().read());
      while (!end.task().isDone()) {
        System.gc();
        end.thread().join(20);
      }
      assertEquals(-1, end.result());
    }
  }

  @Test
  void shouldHaveTheJdksOptionsBeforeDuringAndAfterAConnection() throws IOException {
    try (Socket jdk = new Socket();
        ServerSocket jdkListener = new ServerSocket();
        Socket socket = sockets.createSocket()) {
      assertEquals(jdk.supportedOptions(), socket.supportedOptions());
      assertEquals(jdkListener.supportedOptions(), listener.supportedOptions());
      socket.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, 77);
      socket.connect(listener.getLocalSocketAddress());
      socket.setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, 3);
      try (Socket accepted = listener.accept()) {
        accepted.setSoLinger(true, 0);
      }
      assertThrows(SocketException.class, () -> socket.getInputStream().read());
      assertEquals(77, socket.getOption(ExtendedSocketOptions.TCP_KEEPIDLE));
      assertEquals(3, socket.getOption(ExtendedSocketOptions.TCP_KEEPCOUNT));
    }
  }

  @Test
  void shouldKnowItsAddressesEvenAfterClose() throws IOException {
    client.close();
    assertEquals(listener.getLocalSocketAddress(), client.getRemoteSocketAddress());
    assertEquals(
        "localhost", ((InetSocketAddress) client.getRemoteSocketAddress()).getHostString());
    assertEquals(listener.getLocalSocketAddress(), server.getLocalSocketAddress());
    assertEquals(
        new InetSocketAddress(LOOPBACK, client.getLocalPort()), server.getRemoteSocketAddress());
    assertTrue(client.getLocalAddress().isAnyLocalAddress());
    assertTrue(client.isConnected() && client.isBound() && client.isClosed());
  }

  @Test
  void shouldFailToConnectAndBindWithTheJdksTypes() throws IOException {
    int port = listener.getLocalPort();
    assertThrows(BindException.class, () -> serverSockets.createServerSocket(port, 0, LOOPBACK));
    assertThrows(SocketException.class, () -> client.connect(listener.getLocalSocketAddress()));
    listener.close();
    assertThrows(ConnectException.class, () -> sockets.createSocket(LOOPBACK, port));
    try (Socket fresh = sockets.createSocket()) {
      assertThrows(SocketException.class, fresh::getInputStream);
      assertThrows(
          UnknownHostException.class,
          () -> fresh.connect(InetSocketAddress.createUnresolved("unresolved", port)));
      assertTrue(fresh.isClosed());
    }
  }

  @Test
  void shouldRememberAndCheckOptions() throws IOException {
    assertEquals(
        List.of(false, false, -1, 0),
        List.of(
            client.getTcpNoDelay(),
            client.getKeepAlive(),
            client.getSoLinger(),
            client.getSoTimeout()));
    client.setTcpNoDelay(true);
    client.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
    client.setSoLinger(true, 7);
    client.setSendBufferSize(32_768);
    assertTrue(client.getOption(StandardSocketOptions.TCP_NODELAY) && client.getKeepAlive());
    assertEquals(7, client.getOption(StandardSocketOptions.SO_LINGER));
    assertTrue(client.getSendBufferSize() >= 32_768 && listener.getReceiveBufferSize() > 0);
    client.setSoLinger(false, 7);
    assertEquals(-1, client.getSoLinger());
    assertThrows(
        IllegalArgumentException.class,
        () -> client.setOption(StandardSocketOptions.SO_RCVBUF, -1));
    assertThrows(
        IllegalArgumentException.class,
        () -> client.setOption(StandardSocketOptions.TCP_NODELAY, null));
    assertThrows(
        UnsupportedOperationException.class,
        () -> client.getOption(StandardSocketOptions.SO_BROADCAST));
    assertThrows(
        UnsupportedOperationException.class,
        () -> listener.getOption(StandardSocketOptions.TCP_NODELAY));
  }
}
