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
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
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

  private final SelectorProvider jdk;
  private final CompletableFuture<Optional<Engine>> engine;

  /** A hook waits for the engine, and changes nothing if there is none. */
  public Hooks(SelectorProvider jdk, CompletableFuture<Optional<Engine>> engine) {
    this.jdk = jdk;
    this.engine = engine;
  }

  SelectorProvider provider(SelectorProvider system) {
    String caller =
        StackWalker.getInstance(StackWalker.Option.DROP_METHOD_INFO).walk(Hooks::firstCaller);
    for (String prefix : BENEATH) {
      if (caller.startsWith(prefix)) {
        return jdk;
      }
    }
    if (!system.equals(jdk)) {
      bypass("the program's own SelectorProvider, " + system.getClass().getName());
      return system;
    }
    return engine.join().map(Engine::channels).orElse(jdk);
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
    return engine.join().map(open -> open.sockets().wrap(platform, server)).orElse(platform);
  }

  SocketImpl unwrap(SocketImpl socket) {
    return Sockets.unwrap(socket);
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
    engine.join().ifPresent(open -> open.onBypass().accept(cause));
  }
}
