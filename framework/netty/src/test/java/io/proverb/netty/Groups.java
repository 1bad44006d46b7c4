package io.proverb.netty;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.util.ResourceLeakDetector;
import io.proverb.Proverb;
import io.proverb.TransportPath;
import io.proverb.sockets.StreamProfile;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A client's and a server's event loops, with SMC-R and no fallback between them. The leak detector
 * tracks every buffer, and each test must end with none allocated.
 */
@ParameterizedClass(name = "{0} shards")
@ValueSource(strings = {"1", "4"})
abstract class Groups {
  static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  static {
    ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.PARANOID);
  }

  @Parameter String shards;
  @AutoClose Proverb clientSide;
  @AutoClose Proverb serverSide;
  EventLoopGroup clients;
  EventLoopGroup servers;
  private final UnpooledByteBufAllocator counting = new UnpooledByteBufAllocator(true);

  @BeforeEach
  void open() {
    clientSide = Proverb.open(Map.of("dispatchers", shards));
    serverSide = Proverb.open(Map.of("dispatchers", shards));
    clients = group(clientSide, "smc-r?fallback=false");
    servers = group(serverSide, "smc-r?fallback=false");
  }

  static EventLoopGroup group(Proverb proverb, String profile) {
    return new MultiThreadIoEventLoopGroup(
        2, ProverbIoHandler.newFactory(StreamProfile.of(proverb, profile)));
  }

  static void stop(EventLoopGroup group) {
    group.shutdownGracefully(0, 10, TimeUnit.SECONDS).syncUninterruptibly();
  }

  ByteBufAllocator allocator() {
    return counting;
  }

  @AfterEach
  void shouldHaveReleasedEveryBuffer() throws InterruptedException {
    stop(clients);
    stop(servers);
    await(() -> counting.metric().usedDirectMemory() + counting.metric().usedHeapMemory() == 0);
  }

  ServerBootstrap server(ChannelHandler child) {
    return new ServerBootstrap()
        .group(servers)
        .channel(ProverbServerSocketChannel.class)
        .childOption(ChannelOption.ALLOCATOR, counting)
        .childHandler(child);
  }

  Bootstrap client(ChannelHandler handler) {
    return new Bootstrap()
        .group(clients)
        .channel(ProverbSocketChannel.class)
        .option(ChannelOption.ALLOCATOR, counting)
        .option(ChannelOption.TCP_NODELAY, true)
        .handler(handler);
  }

  static ProverbSocketChannel connect(ServerBootstrap server, Bootstrap client)
      throws InterruptedException {
    Channel listener = server.bind(ANY_PORT).sync().channel();
    var channel = (ProverbSocketChannel) client.connect(listener.localAddress()).sync().channel();
    TransportPath path = channel.path().orElseThrow();
    assertEquals("smc-r/shm", path.protocol() + "/" + path.provider());
    return channel;
  }

  static void await(BooleanSupplier condition) throws InterruptedException {
    for (long startNs = System.nanoTime(); !condition.getAsBoolean(); Thread.sleep(2)) {
      assertTrue(
          System.nanoTime() - startNs < TimeUnit.SECONDS.toNanos(60), "the condition never held");
    }
  }

  static byte[] random(int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    return bytes;
  }
}
