package io.proverb.netty.suite;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.testsuite.transport.TestsuitePermutation.BootstrapComboFactory;
import io.netty.testsuite.transport.TestsuitePermutation.BootstrapFactory;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.proverb.Proverb;
import io.proverb.netty.ProverbIoHandler;
import io.proverb.netty.ProverbServerSocketChannel;
import io.proverb.netty.ProverbSocketChannel;
import io.proverb.nio.ProverbChannels;
import io.proverb.sockets.StreamProfile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.channels.spi.SelectorProvider;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The channels that Netty's tests run on. The path is certain in each pair: SMC-R may not fall
 * back, and a NIO peer speaks nothing but TCP. With {@code -Dsuite.channels=nio}, Netty's stock NIO
 * channels run on our SelectorProvider in place of our channels.
 */
final class Transports {
  private static final boolean STOCK = "nio".equals(System.getProperty("suite.channels"));
  private static final String SMC_R = "smc-r?fallback=false";
  private static final List<AutoCloseable> UNANSWERING = new ArrayList<>();

  static final IoHandlerFactory FALLING_BACK = ProverbIoHandler.newFactory(profile("4", "smc-r"));

  private static final End FALLBACK = end(profile("4", "smc-r"));
  private static final EventLoopGroup NIO = group(NioIoHandler.newFactory());
  private static final List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> PAIRS =
      List.of(
          smcr("1", SMC_R),
          smcr("4", SMC_R),
          smcr("4", SMC_R + "&shared-cursors=false"),
          pair(Transports::nioServer, FALLBACK.client()),
          pair(FALLBACK.server(), Transports::nioClient));

  private record End(
      BootstrapFactory<ServerBootstrap> server, BootstrapFactory<Bootstrap> client) {}

  private Transports() {}

  static List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> pairs() {
    return PAIRS;
  }

  /** For tests whose other end is a socket of the JDK's. */
  static List<BootstrapFactory<Bootstrap>> clients() {
    return List.of(FALLBACK.client());
  }

  static List<BootstrapFactory<ServerBootstrap>> servers() {
    return List.of(FALLBACK.server());
  }

  /**
   * Makes the suite's host that never answers a loopback listener with a full backlog. This must
   * run before Netty's tests read the properties, or they connect to an address outside.
   */
  static synchronized void redirectBadHost() {
    if (!UNANSWERING.isEmpty()) {
      return;
    }
    try {
      var listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
      UNANSWERING.add(listener);
      System.setProperty("io.netty.testsuite.badHost", listener.getInetAddress().getHostAddress());
      System.setProperty("io.netty.testsuite.badPort", Integer.toString(listener.getLocalPort()));
      while (UNANSWERING.size() < 10) {
        var filler = new Socket();
        UNANSWERING.add(filler);
        filler.connect(listener.getLocalSocketAddress(), 200);
      }
      throw new IllegalStateException("the backlog never filled");
    } catch (SocketTimeoutException full) {
      return;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static StreamProfile profile(String shards, String profile) {
    return StreamProfile.of(Proverb.open(Map.of("dispatchers", shards)), profile);
  }

  private static End end(StreamProfile profile) {
    if (!STOCK) {
      EventLoopGroup group = group(ProverbIoHandler.newFactory(profile));
      return new End(() -> server(group), () -> client(group));
    }
    SelectorProvider provider = ProverbChannels.newProvider(profile);
    EventLoopGroup group = group(NioIoHandler.newFactory(provider));
    return new End(
        () ->
            new ServerBootstrap()
                .group(group)
                .channelFactory(
                    (ChannelFactory<ServerChannel>) () -> new NioServerSocketChannel(provider)),
        () ->
            new Bootstrap()
                .group(group)
                .channelFactory((ChannelFactory<Channel>) () -> new NioSocketChannel(provider)));
  }

  private static EventLoopGroup group(IoHandlerFactory handlers) {
    return new MultiThreadIoEventLoopGroup(3, new DefaultThreadFactory("suite", true), handlers);
  }

  private static BootstrapComboFactory<ServerBootstrap, Bootstrap> smcr(
      String shards, String profile) {
    return pair(end(profile(shards, profile)).server(), end(profile(shards, profile)).client());
  }

  private static BootstrapComboFactory<ServerBootstrap, Bootstrap> pair(
      BootstrapFactory<ServerBootstrap> server, BootstrapFactory<Bootstrap> client) {
    return new BootstrapComboFactory<>() {
      @Override
      public ServerBootstrap newServerInstance() {
        return server.newInstance();
      }

      @Override
      public Bootstrap newClientInstance() {
        return client.newInstance();
      }
    };
  }

  private static ServerBootstrap server(EventLoopGroup group) {
    return new ServerBootstrap().group(group).channel(ProverbServerSocketChannel.class);
  }

  private static Bootstrap client(EventLoopGroup group) {
    return new Bootstrap().group(group).channel(ProverbSocketChannel.class);
  }

  private static ServerBootstrap nioServer() {
    return new ServerBootstrap().group(NIO).channel(NioServerSocketChannel.class);
  }

  private static Bootstrap nioClient() {
    return new Bootstrap().group(NIO).channel(NioSocketChannel.class);
  }
}
