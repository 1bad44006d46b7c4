package io.proverb.agent.socket;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.SocketImpl;
import java.nio.channels.SocketChannel;

/**
 * Puts the JDK's socket implementation on a connected channel's descriptor. The channel's own
 * adaptor would not do: an interrupt closes it, and a {@code Socket} outlives one.
 */
final class JdkSockets {
  private static final Class<?> IMPL = sun.nio.ch.NioSocketImpl.class;

  private final Field descriptor = field(SocketImpl.class, "fd");
  private final Field address = field(SocketImpl.class, "address");
  private final Field port = field(SocketImpl.class, "port");
  private final Field localPort = field(SocketImpl.class, "localport");
  private final Field cleaner = field(IMPL, "cleaner");
  private final Field state = field(IMPL, "state");
  private final Field connected = field(IMPL, "ST_CONNECTED");

  private static Field field(Class<?> owner, String name) {
    try {
      Field field = owner.getDeclaredField(name);
      field.setAccessible(true);
      return field;
    } catch (NoSuchFieldException e) {
      throw new IllegalStateException(owner.getName() + " has no field " + name, e);
    }
  }

  /** The channel keeps the descriptor, and is closed in its place. */
  SocketImpl adopt(SocketChannel channel, InetAddress peer) throws IOException {
    channel.configureBlocking(true);
    var impl = new sun.nio.ch.NioSocketImpl(false);
    try {
      descriptor.set(impl, ((sun.nio.ch.SelChImpl) channel).getFD());
      address.set(impl, peer);
      port.set(impl, channel.socket().getPort());
      localPort.set(impl, channel.socket().getLocalPort());
      cleaner.set(
          impl, jdk.internal.ref.CleanerFactory.cleaner().register(impl, closerOf(channel)));
      state.set(impl, connected.get(null));
      return impl;
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Runnable closerOf(SocketChannel channel) {
    return () -> {
      try {
        channel.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    };
  }
}
