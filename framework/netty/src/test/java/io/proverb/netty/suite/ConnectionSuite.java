package io.proverb.netty.suite;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.testsuite.transport.TestsuitePermutation.BootstrapComboFactory;
import io.netty.testsuite.transport.TestsuitePermutation.BootstrapFactory;
import io.netty.testsuite.transport.socket.AbstractSocketReuseFdTest;
import io.netty.testsuite.transport.socket.ServerSocketSuspendTest;
import io.netty.testsuite.transport.socket.SocketAddressesTest;
import io.netty.testsuite.transport.socket.SocketChannelEOFTest;
import io.netty.testsuite.transport.socket.SocketChannelNotYetConnectedTest;
import io.netty.testsuite.transport.socket.SocketCloseForciblyTest;
import io.netty.testsuite.transport.socket.SocketConnectTest;
import io.netty.testsuite.transport.socket.SocketConnectionAttemptTest;
import io.netty.testsuite.transport.socket.SocketHalfClosedTest;
import io.netty.testsuite.transport.socket.SocketMultipleConnectTest;
import io.netty.testsuite.transport.socket.SocketRstTest;
import io.netty.testsuite.transport.socket.SocketShutdownOutputByPeerTest;
import io.netty.testsuite.transport.socket.SocketShutdownOutputBySelfTest;
import io.netty.testsuite.transport.socket.WriteBeforeRegisteredTest;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;

/** Netty's tests of connecting and closing. */
class ConnectionSuite {
  static {
    Transports.redirectBadHost();
  }

  private static void assertRefused(Bootstrap client) throws Exception {
    var wasActive = new AtomicBoolean();
    client.handler(
        new ChannelInboundHandlerAdapter() {
          @Override
          public void channelActive(ChannelHandlerContext context) {
            wasActive.set(true);
          }
        });
    try (var notListening = new Socket()) {
      notListening.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      assertInstanceOf(
          ConnectException.class,
          client.connect(notListening.getLocalSocketAddress()).await().cause());
    }
    assertFalse(wasActive.get());
  }

  @Nested
  class CloseForcibly extends SocketCloseForciblyTest {
    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return Transports.pairs();
    }
  }

  @Nested
  class Connect extends SocketConnectTest {
    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return Transports.pairs();
    }
  }

  @Nested
  class HalfClosed extends SocketHalfClosedTest {
    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return Transports.pairs();
    }
  }

  @Nested
  class MultipleConnect extends SocketMultipleConnectTest {
    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return Transports.pairs();
    }
  }

  @Nested
  class Rst extends SocketRstTest {
    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return Transports.pairs();
    }
  }

  @Nested
  class Addresses extends SocketAddressesTest {
    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return Transports.pairs();
    }

    @Override
    protected void assertAddress(SocketAddress address) {
      assertTrue(((InetSocketAddress) address).getPort() > 0);
      assertTrue(((InetSocketAddress) address).getAddress().isLoopbackAddress());
    }
  }

  @Nested
  class ReuseFd extends AbstractSocketReuseFdTest {
    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return Transports.pairs();
    }

    @Override
    protected SocketAddress newSocketAddress() {
      return new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    }
  }

  @Nested
  class ConnectionAttempt extends SocketConnectionAttemptTest {
    @Override
    protected List<BootstrapFactory<Bootstrap>> newFactories() {
      return Transports.clients();
    }

    /** Netty's version connects to port 4, which is not this test's own. */
    @Test
    @Override
    public void testConnectRefused(TestInfo info) throws Throwable {
      run(info, client -> assertRefused(client.option(ChannelOption.ALLOW_HALF_CLOSURE, false)));
    }

    /** Netty's version connects to port 4, which is not this test's own. */
    @Test
    @Override
    public void testConnectRefusedHalfClosure(TestInfo info) throws Throwable {
      run(info, client -> assertRefused(client.option(ChannelOption.ALLOW_HALF_CLOSURE, true)));
    }
  }

  @Nested
  class ChannelEOF extends SocketChannelEOFTest {
    @Override
    protected List<BootstrapFactory<Bootstrap>> newFactories() {
      return Transports.clients();
    }
  }

  @Nested
  class ChannelNotYetConnected extends SocketChannelNotYetConnectedTest {
    @Override
    protected List<BootstrapFactory<Bootstrap>> newFactories() {
      return Transports.clients();
    }
  }

  @Nested
  class ShutdownOutputBySelf extends SocketShutdownOutputBySelfTest {
    @Override
    protected List<BootstrapFactory<Bootstrap>> newFactories() {
      return Transports.clients();
    }
  }

  @Nested
  class WriteBeforeRegistered extends WriteBeforeRegisteredTest {
    @Override
    protected List<BootstrapFactory<Bootstrap>> newFactories() {
      return Transports.clients();
    }
  }

  @Nested
  class ServerSuspend extends ServerSocketSuspendTest {
    @Override
    protected List<BootstrapFactory<ServerBootstrap>> newFactories() {
      return Transports.servers();
    }
  }

  @Nested
  class ShutdownOutputByPeer extends SocketShutdownOutputByPeerTest {
    @Override
    protected List<BootstrapFactory<ServerBootstrap>> newFactories() {
      return Transports.servers();
    }
  }
}
