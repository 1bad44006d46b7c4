package io.proverb.nio;

import io.proverb.TransportPath;
import io.proverb.nio.channel.SocketPolicy;
import io.proverb.nio.channel.StreamChannel;
import io.proverb.nio.channel.StreamProvider;
import io.proverb.sockets.StreamProfile;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.SelectorProvider;
import java.util.Optional;

/**
 * Selectors and socket channels whose bytes travel over Proverb streams.
 *
 * {@snippet :
 * SelectorProvider provider = ProverbChannels.newProvider(StreamProfile.of("smc-r"));
 * try (SocketChannel channel = provider.openSocketChannel()) {
 *   channel.connect(new InetSocketAddress("db.example", 7000));
 *   log.info("{}", ProverbChannels.path(channel));
 * }
 * }
 */
public final class ProverbChannels {
  private ProverbChannels() {}

  /**
   * Makes a provider whose TCP channels use {@code profile}. Its selectors also take the system
   * provider's channels.
   */
  public static SelectorProvider newProvider(StreamProfile profile) {
    return new StreamProvider(profile, SelectorProvider.provider(), SocketPolicy.ALL);
  }

  /** The path that a channel's bytes take, and why. Empty unless Proverb connected it. */
  public static Optional<TransportPath> path(SocketChannel channel) {
    return channel instanceof StreamChannel ours ? ours.path() : Optional.empty();
  }

  /** As {@link FileChannel#transferTo}, but straight into the ring, or by sendfile over TCP. */
  public static long transferTo(FileChannel file, long position, long count, SocketChannel target)
      throws IOException {
    return target instanceof StreamChannel ours
        ? ours.sendFile(file, checked(position, count), count)
        : file.transferTo(position, count, target);
  }

  /** As {@link FileChannel#transferFrom}, but straight from the ring. */
  public static long transferFrom(FileChannel file, SocketChannel source, long position, long count)
      throws IOException {
    return source instanceof StreamChannel ours
        ? ours.receiveFile(file, checked(position, count), count)
        : file.transferFrom(source, position, count);
  }

  private static long checked(long position, long count) {
    if (position < 0 || count < 0) {
      throw new IllegalArgumentException(
          "position " + position + " or count " + count + " is negative");
    }
    return position;
  }
}
