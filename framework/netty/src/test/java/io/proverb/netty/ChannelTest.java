package io.proverb.netty;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.AbstractByteBufAllocator;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.ConnectTimeoutException;
import io.netty.channel.DefaultFileRegion;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.nio.NioChannelOption;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import jdk.net.ExtendedSocketOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChannelTest extends Groups {
  private final Recorder near = new Recorder();
  private final Recorder far = new Recorder();

  private static final class Recorder extends SimpleChannelInboundHandler<ByteBuf> {
    final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    final CompletableFuture<Channel> active = new CompletableFuture<>();
    final CompletableFuture<byte[]> inputEnded = new CompletableFuture<>();
    final CompletableFuture<byte[]> inactive = new CompletableFuture<>();
    final CompletableFuture<Throwable> failure = new CompletableFuture<>();

    @Override
    public boolean isSharable() {
      return true;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
      active.complete(context.channel());
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf message) {
      bytes.writeBytes(ByteBufUtil.getBytes(message));
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
      if (event instanceof ChannelInputShutdownEvent) {
        inputEnded.complete(bytes.toByteArray());
      }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      inactive.complete(bytes.toByteArray());
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      failure.complete(cause);
    }
  }

  @Test
  void shouldKeepTheOrderOfBuffersOfEveryKindAndSize(@TempDir Path directory) throws Exception {
    Channel channel = connect(server(far), client(near));
    byte[] data = random(8_000_000);
    Path file = Files.write(directory.resolve("data"), data);
    var random = new Random(1);
    for (int at = 0; at < data.length; ) {
      int length = Math.min(data.length - at, random.nextInt(1 << random.nextInt(20)));
      int half = length / 2;
      channel.write(
          switch (random.nextInt(4)) {
            case 0 -> allocator().directBuffer(length).writeBytes(data, at, length);
            case 1 -> allocator().heapBuffer(length).writeBytes(data, at, length);
            case 2 -> new DefaultFileRegion(file.toFile(), at, length);
            default ->
                Unpooled.wrappedBuffer(
                    Unpooled.wrappedBuffer(data, at, half),
                    Unpooled.wrappedBuffer(data, at + half, length - half));
          });
      at += length;
    }
    channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
    assertArrayEquals(data, far.inactive.get());
    assertFalse(far.failure.isDone());
  }

  @Test
  void shouldTurnUnwritableWhileThePeerDoesNotReadAndUseNoCpuMeanwhile() throws Exception {
    Channel channel =
        connect(server(far).childOption(ChannelOption.AUTO_READ, false), client(near));
    Channel peer = far.active.get();
    byte[] data = random(20_000_000);
    ChannelFuture written = channel.writeAndFlush(Unpooled.wrappedBuffer(data));
    await(
        () ->
            clientSide.status().stream().anyMatch(row -> row.attributes().containsKey("stalled")));
    assertComesToRest(channel);
    assertComesToRest(peer);
    assertFalse(channel.isWritable() || written.isDone());
    assertEquals(0, far.bytes.size());

    peer.read();
    await(() -> far.bytes.size() > 0);
    assertComesToRest(peer);
    assertTrue(far.bytes.size() <= 65_536, "one read() gives one buffer");

    peer.config().setAutoRead(true);
    written.sync();
    await(channel::isWritable);
    channel.close();
    assertArrayEquals(data, far.inactive.get());
  }

  /** A loop that polled would never let its thread's CPU time stand still. */
  private static void assertComesToRest(Channel channel) throws Exception {
    long thread = channel.eventLoop().submit(() -> Thread.currentThread().threadId()).get();
    await(
        () -> {
          long before = ManagementFactory.getThreadMXBean().getThreadCpuTime(thread);
          LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
          return before == ManagementFactory.getThreadMXBean().getThreadCpuTime(thread);
        });
  }

  @Test
  void shouldAnswerAfterThePeersHalfClose() throws Exception {
    ProverbSocketChannel channel =
        connect(server(far).childOption(ChannelOption.ALLOW_HALF_CLOSURE, true), client(near));
    channel.writeAndFlush(Unpooled.wrappedBuffer(new byte[] {1})).sync();
    channel.shutdownOutput().sync();
    assertTrue(channel.isOutputShutdown() && !channel.isInputShutdown());
    assertArrayEquals(new byte[] {1}, far.inputEnded.get());
    Channel peer = far.active.get();
    assertEquals(channel.localAddress(), peer.remoteAddress());
    peer.writeAndFlush(Unpooled.wrappedBuffer(new byte[] {2}))
        .addListener(ChannelFutureListener.CLOSE);
    assertArrayEquals(new byte[] {2}, near.inactive.get());
  }

  @Test
  void shouldShutDownBothDirectionsAndStayOpen() throws Exception {
    ProverbSocketChannel channel =
        connect(server(far).childOption(ChannelOption.ALLOW_HALF_CLOSURE, true), client(near));
    channel.shutdown().sync();
    assertEquals(0, far.inputEnded.get().length);
    assertTrue(channel.isShutdown() && channel.isOpen());
  }

  @Test
  void shouldReportAResetAndFailUnsentWrites() throws Exception {
    Channel channel =
        connect(
            server(far)
                .childOption(ChannelOption.AUTO_READ, false)
                .childOption(ChannelOption.SO_LINGER, 0),
            client(near));
    ChannelFuture written = channel.writeAndFlush(allocator().buffer().writeZero(20_000_000));
    far.active.get().close();
    assertInstanceOf(IOException.class, written.await().cause());
    assertEquals(0, near.inactive.get().length);
  }

  @Test
  void shouldGoOnAfterMovingToAnotherEventLoop() throws Exception {
    Channel channel = connect(server(far), client(near));
    var before = channel.eventLoop();
    channel.deregister().sync();
    far.active
        .get()
        .writeAndFlush(Unpooled.wrappedBuffer(new byte[] {3}))
        .addListener(ChannelFutureListener.CLOSE);
    clients.register(channel).sync();
    assertNotEquals(before, channel.eventLoop());
    assertArrayEquals(new byte[] {3}, near.inactive.get());
  }

  @Test
  void shouldCloseItsChannelsWhenTheGroupShutsDown() throws Exception {
    Channel channel = connect(server(far), client(near));
    far.active.get();
    stop(servers);
    channel.closeFuture().sync();
    assertTrue(far.inactive.isDone());
    assertInstanceOf(
        ConnectException.class, client(near).connect(channel.remoteAddress()).await().cause());
  }

  @Test
  void shouldReportAHalfCloseThatNobodyAskedToRead() throws Exception {
    ProverbSocketChannel channel =
        connect(
            server(far)
                .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
                .childOption(ChannelOption.AUTO_READ, false),
            client(near));
    channel.writeAndFlush(Unpooled.wrappedBuffer(new byte[] {1})).sync();
    far.active.get().read();
    channel.shutdownOutput().sync();
    assertArrayEquals(new byte[] {1}, far.inputEnded.get());
  }

  @Test
  void shouldLoseOnlyTheChannelWhoseAllocatorFails() throws Exception {
    var failure = new OutOfMemoryError("no direct memory");
    var victim = new Recorder();
    Channel doomed = connect(server(victim), client(new Recorder()));
    Channel failing = victim.active.get();
    failing
        .config()
        .setAllocator(
            new AbstractByteBufAllocator() {
              @Override
              protected ByteBuf newDirectBuffer(int size, int most) {
                throw failure;
              }

              @Override
              protected ByteBuf newHeapBuffer(int size, int most) {
                throw failure;
              }

              @Override
              public boolean isDirectBufferPooled() {
                return false;
              }
            });
    Channel other = connect(server(far), client(near));
    far.active.get().deregister().sync();
    failing.eventLoop().register(far.active.get()).sync();

    doomed.writeAndFlush(Unpooled.wrappedBuffer(new byte[] {1}));
    assertEquals(failure, victim.failure.get());
    assertEquals(0, victim.inactive.get().length);
    other
        .writeAndFlush(Unpooled.wrappedBuffer(new byte[] {2}))
        .addListener(ChannelFutureListener.CLOSE);
    assertArrayEquals(new byte[] {2}, far.inactive.get());
  }

  @Test
  void shouldConnectFromAChosenAddressWithTheJdksOptions() throws Exception {
    ChannelOption<Integer> keepIdle = NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPIDLE);
    var source = new InetSocketAddress("127.0.0.2", 0);
    Channel channel = connect(server(far), client(near).localAddress(source).option(keepIdle, 77));
    var seen = (InetSocketAddress) far.active.get().remoteAddress();
    assertEquals(source.getAddress(), seen.getAddress());
    assertEquals(seen, channel.localAddress());
    assertEquals(77, channel.config().getOption(keepIdle));
  }

  @Test
  void shouldTimeOutAConnectThatGetsNoAnswer() throws Exception {
    EventLoopGroup assuming = group(clientSide, "smc-r?discovery=assume");
    try (var silent = new ServerSocket(0, 1, ANY_PORT.getAddress())) {
      Bootstrap bootstrap =
          client(near).option(ChannelOption.CONNECT_TIMEOUT_MILLIS, 50).clone(assuming);
      ChannelFuture connect = bootstrap.connect(silent.getLocalSocketAddress()).await();
      assertInstanceOf(ConnectTimeoutException.class, connect.cause());
      connect.channel().closeFuture().sync();
    } finally {
      stop(assuming);
    }
  }
}
