package io.proverb.agent.hook;

import io.proverb.agent.socket.Sockets;
import io.proverb.nio.channel.StreamChannel;
import java.io.IOException;
import java.net.SocketImpl;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.channels.spi.SelectorProvider;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** What the patched classes call, through the {@link Bridge}. Each {@link Hook} names a method. */
public final class Hooks {
  /** The answer that lets the JDK go on with its own transfer. */
  private static final long NOT_OURS = -1;

  /**
   * Callers that need real sockets: any copy of Proverb, the agent's or the program's, and the JDK.
   */
  private static final List<String> BENEATH =
      List.of(
          "io.proverb.core.",
          "io.proverb.iwarp.",
          "io.proverb.nio.",
          "io.proverb.shm.",
          "io.proverb.smcr.",
          "sun.nio.ch.");

  private static final Set<String> ON_THE_WAY =
      Set.of(
          Hooks.class.getPackageName(), "java.net", "java.nio.channels", "java.nio.channels.spi");

  private final SelectorProvider ours;
  private final SelectorProvider jdk;
  private final Sockets sockets;
  private final Consumer<String> onBypass;

  /** Collects what the hooks lead to. */
  public Hooks(
      SelectorProvider ours, SelectorProvider jdk, Sockets sockets, Consumer<String> onBypass) {
    this.ours = ours;
    this.jdk = jdk;
    this.sockets = sockets;
    this.onBypass = onBypass;
  }

  SelectorProvider provider(SelectorProvider system) {
    if (!system.equals(jdk)) {
      bypass("the program's own SelectorProvider, " + system.getClass().getName());
      return system;
    }
    String caller =
        StackWalker.getInstance(StackWalker.Option.DROP_METHOD_INFO).walk(Hooks::firstCaller);
    for (String prefix : BENEATH) {
      if (caller.startsWith(prefix)) {
        return jdk;
      }
    }
    return ours;
  }

  private static String firstCaller(Stream<StackWalker.StackFrame> frames) {
    for (Iterator<StackWalker.StackFrame> each = frames.iterator(); each.hasNext(); ) {
      String name = each.next().getClassName();
      if (!ON_THE_WAY.contains(name.substring(0, Math.max(0, name.lastIndexOf('.'))))) {
        return name;
      }
    }
    return "";
  }

  SocketImpl socket(SocketImpl platform, boolean server) {
    return sockets.wrap(platform, server);
  }

  SocketImpl unwrap(SocketImpl socket) {
    return sockets.unwrap(socket);
  }

  long transferTo(FileChannel file, long position, long count, WritableByteChannel target)
      throws IOException {
    return target instanceof StreamChannel channel
        ? channel.sendFile(file, position, count)
        : NOT_OURS;
  }

  long transferFrom(FileChannel file, ReadableByteChannel source, long position, long count)
      throws IOException {
    return source instanceof StreamChannel channel
        ? channel.receiveFile(file, position, count)
        : NOT_OURS;
  }

  void bypass(String cause) {
    onBypass.accept(cause);
  }
}
