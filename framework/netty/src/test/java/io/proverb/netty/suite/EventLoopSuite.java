package io.proverb.netty.suite;

import io.netty.channel.Channel;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.testsuite.transport.AbstractIoHandlerEventCountTest;
import io.netty.testsuite.transport.AbstractSingleThreadEventLoopTest;
import io.proverb.netty.ProverbServerSocketChannel;
import io.proverb.netty.ProverbSocketChannel;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Nested;

/** Netty's tests of an event loop. */
class EventLoopSuite {
  static {
    Transports.redirectBadHost();
  }

  @Nested
  class Lifecycle extends AbstractSingleThreadEventLoopTest {
    @Override
    protected EventLoopGroup newEventLoopGroup() {
      return new MultiThreadIoEventLoopGroup(Transports.FALLING_BACK);
    }

    @Override
    protected EventLoopGroup newAutoScalingEventLoopGroup() {
      return new MultiThreadIoEventLoopGroup(
          SCALING_MAX_THREADS,
          (Executor) null,
          AUTO_SCALING_CHOOSER_FACTORY,
          Transports.FALLING_BACK);
    }

    @Override
    protected Channel newChannel() {
      return new ProverbSocketChannel();
    }

    @Override
    protected Class<? extends ServerChannel> serverChannelClass() {
      return ProverbServerSocketChannel.class;
    }
  }

  @Nested
  class EventCount extends AbstractIoHandlerEventCountTest {
    @Override
    protected IoHandlerFactory newIoHandlerFactory() {
      return Transports.FALLING_BACK;
    }
  }
}
