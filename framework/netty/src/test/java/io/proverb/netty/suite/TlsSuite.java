package io.proverb.netty.suite;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.netty.testsuite.transport.TestsuitePermutation.BootstrapComboFactory;
import io.netty.testsuite.transport.socket.SocketSslClientRenegotiateTest;
import io.netty.testsuite.transport.socket.SocketSslEchoTest;
import io.netty.testsuite.transport.socket.SocketSslGreetingTest;
import io.netty.testsuite.transport.socket.SocketSslSessionReuseTest;
import io.netty.testsuite.transport.socket.SocketStartTlsTest;
import java.util.List;
import org.junit.jupiter.api.Nested;

/**
 * Netty's tests of TLS. Its test of large certificates is left out, since that names NIO's
 * channels.
 */
class TlsSuite {
  static {
    Transports.redirectBadHost();
  }

  @Nested
  class SslClientRenegotiate extends SocketSslClientRenegotiateTest {
    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return Transports.pairs();
    }
  }

  @Nested
  class SslEcho extends SocketSslEchoTest {
    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return Transports.pairs();
    }
  }

  @Nested
  class SslGreeting extends SocketSslGreetingTest {
    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return Transports.pairs();
    }
  }

  @Nested
  class SslSessionReuse extends SocketSslSessionReuseTest {
    /** Leaves out the OpenSSL engine, whose native library is not on the class path. */
    @Override
    public void testSslSessionTrustManagerResumption(
        ServerBootstrap server,
        Bootstrap client,
        SslContextBuilder serverTls,
        SslContextBuilder clientTls)
        throws Throwable {
      super.testSslSessionTrustManagerResumption(
          server,
          client,
          serverTls.sslProvider(SslProvider.JDK),
          clientTls.sslProvider(SslProvider.JDK));
    }

    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return Transports.pairs();
    }
  }

  @Nested
  class StartTls extends SocketStartTlsTest {
    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return Transports.pairs();
    }
  }
}
