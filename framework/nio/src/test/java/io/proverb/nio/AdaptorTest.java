package io.proverb.nio;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.channels.DatagramChannel;
import java.nio.channels.IllegalBlockingModeException;
import java.nio.channels.SocketChannel;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource
class AdaptorTest extends Fixture {
  AdaptorTest(Mode mode) throws IOException {
    super(mode);
  }

  @Test
  void shouldShowAddressesBeforeAndAfterClosing() throws IOException {
    Socket socket = newChannel().socket();
    assertSame(socket, socket.getChannel().socket());
    assertEquals(
        List.of(0, -1, false), List.of(socket.getPort(), socket.getLocalPort(), socket.isBound()));
    assertThrows(SocketException.class, socket::getInputStream);
    assertThrows(SocketException.class, socket::shutdownInput);

    socket.connect(listener.socket().getLocalSocketAddress(), (int) PATIENCE_MS);
    Socket accepted = own(listener.socket().accept());
    checkPath(accepted.getChannel());
    assertEquals(socket.getLocalSocketAddress(), accepted.getRemoteSocketAddress());
    assertEquals(ANY_PORT.getAddress(), socket.getLocalAddress());
    assertThrows(SocketException.class, () -> socket.bind(null));

    socket.close();
    assertFalse(socket.getChannel().isOpen());
    assertEquals(listener.socket().getLocalPort(), socket.getPort());
    assertEquals(ANY_PORT.getAddress(), socket.getInetAddress());
    assertTrue(socket.getLocalAddress().isAnyLocalAddress());
    assertEquals(
        "Socket is closed",
        assertThrows(SocketException.class, socket::getTcpNoDelay).getMessage());
  }

  @Test
  void shouldShareOptionsWithTheChannel() throws IOException {
    SocketChannel channel = connect().server();
    Socket socket = channel.socket();
    socket.setTcpNoDelay(true);
    socket.setSoLinger(true, 3);
    socket.setOOBInline(true);
    socket.setReceiveBufferSize(100_000);
    listener.socket().setReuseAddress(false);

    assertTrue(channel.getOption(StandardSocketOptions.TCP_NODELAY) && socket.getOOBInline());
    assertEquals(3, channel.getOption(StandardSocketOptions.SO_LINGER));
    assertEquals(100_000, socket.getReceiveBufferSize());
    assertFalse(listener.getOption(StandardSocketOptions.SO_REUSEADDR));
    assertThrows(IllegalArgumentException.class, () -> socket.setSendBufferSize(0));
  }

  @Test
  void shouldTimeOutAndGoOn() throws IOException {
    Pair pair = connect();
    InputStream in = pair.server().socket().getInputStream();
    pair.server().socket().setSoTimeout(5);
    listener.socket().setSoTimeout(5);
    assertThrows(SocketTimeoutException.class, in::read);
    assertThrows(SocketTimeoutException.class, listener.socket()::accept);

    pair.server().socket().setSoTimeout(0);
    pair.client().socket().getOutputStream().write(new byte[] {-1, 2, 3});
    assertEquals(255, in.read());
    assertEquals(2, in.available());
    pair.server().socket().shutdownInput();
    assertEquals(List.of(-1, 0), List.of(in.read(), in.available()));
  }

  @Test
  void shouldRefuseStreamsInNonBlockingMode() throws IOException {
    Socket socket = connect().client().socket();
    socket.getChannel().configureBlocking(false);
    listener.configureBlocking(false);

    assertThrows(IllegalBlockingModeException.class, socket.getInputStream()::read);
    assertThrows(IllegalBlockingModeException.class, () -> socket.getOutputStream().write(1));
    assertThrows(IllegalBlockingModeException.class, listener.socket()::accept);
  }

  @Test
  void shouldAdaptADatagramChannel() throws IOException {
    DatagramChannel channel = own(provider.openDatagramChannel()).bind(ANY_PORT);
    DatagramSocket socket = channel.socket();
    socket.send(new DatagramPacket(new byte[3], 3, socket.getLocalSocketAddress()));
    var packet = new DatagramPacket(new byte[9], 9);
    socket.receive(packet);
    socket.close();

    assertEquals(3, packet.getLength());
    assertSame(channel, socket.getChannel());
    assertFalse(channel.isOpen());
  }
}
