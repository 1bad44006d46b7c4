package io.proverb.shm;

import io.proverb.verbs.Reactor;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.SelectorProvider;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A channel in the reactor's selector whose other end, the button, goes to the peer. A byte wakes
 * the reactor with no thread in between, and the end of the stream says that the peer is gone.
 *
 * <p>The JDK reaches a Unix socket only through a file, so one exists while the two are joined.
 */
final class Doorbell {
  private static final Logger LOG = LoggerFactory.getLogger(Doorbell.class);
  private static final String PREFIX = ".proverb-bell-";
  private static final long STALE_MS = 60_000;
  private static final MemorySegment CHIME = Arena.ofAuto().allocate(1);
  private static final Set<Path> SWEPT = ConcurrentHashMap.newKeySet();

  private final SocketChannel channel;
  private final ByteBuffer chimes = ByteBuffer.allocateDirect(256);
  private int button;
  private Reactor.@Nullable Watch watch;

  private Doorbell(SocketChannel channel, int button) {
    this.channel = channel;
    this.button = button;
  }

  static Doorbell open(MeetingPlace place, SelectorProvider channels) throws VerbsException {
    List<Path> candidates = new ArrayList<>();
    place.directory().ifPresent(candidates::add);
    Stream.of(System.getProperty("java.io.tmpdir"), "/dev/shm", "/tmp")
        .forEach(directory -> candidates.add(Path.of(directory).toAbsolutePath()));
    for (Path directory : candidates) {
      Path file =
          directory.resolve(PREFIX + Long.toHexString(ThreadLocalRandom.current().nextLong()));
      boolean fits =
          file.toString().getBytes(StandardCharsets.UTF_8).length < UnixSocket.MAX_NAME_BYTES;
      int listener = fits ? UnixSocket.listen(UnixSocket.STREAM, file.toString()) : -1;
      if (listener >= 0) {
        try {
          return join(listener, file, channels);
        } catch (IOException e) {
          throw new VerbsException(
              Reason.NO_RESOURCES,
              "cannot make a doorbell: "
                  + e.getMessage()
                  + "; check the open files limit (ulimit -n)",
              e);
        } finally {
          SocketDirectory.delete(file);
          Syscall.close(listener);
          sweep(directory);
        }
      }
    }
    throw new VerbsException(
        Reason.UNAVAILABLE,
        "cannot make a socket in any of "
            + candidates
            + "; point java.io.tmpdir at a writable one");
  }

  private static Doorbell join(int listener, Path file, SelectorProvider channels)
      throws IOException {
    SocketChannel channel = channels.openSocketChannel(StandardProtocolFamily.UNIX);
    int button = -1;
    try {
      channel.configureBlocking(false);
      boolean connected = channel.connect(UnixDomainSocketAddress.of(file));
      button = UnixSocket.accept(listener);
      if (!connected
          || button < 0
          || UnixSocket.peer(button).pid() != ProcessHandle.current().pid()) {
        throw new IOException("its two ends did not meet");
      }
      return new Doorbell(channel, button);
    } catch (IOException e) {
      Syscall.close(button);
      channel.close();
      throw e;
    }
  }

  /** Removes the file of a process that was killed in the moment when it had one. */
  private static void sweep(Path directory) {
    File[] files =
        SWEPT.add(directory)
            ? directory.toFile().listFiles((_, name) -> name.startsWith(PREFIX))
            : null;
    for (File file : files == null ? new File[0] : files) {
      if (System.currentTimeMillis() - file.lastModified() > STALE_MS) {
        SocketDirectory.delete(file.toPath());
      }
    }
  }

  /** Presses a peer's button. A full socket has rung already, and a dead peer shows elsewhere. */
  static void press(int button) {
    Syscall.SENDTO.attempt(button, CHIME.address(), 1, UnixSocket.MSG_DONTWAIT_NOSIGNAL);
  }

  int button() {
    return button;
  }

  /** Lets go of the button once it is on its way, so that the peer alone holds it. */
  void releaseButton() {
    Syscall.close(button);
    button = -1;
  }

  void watch(Reactor reactor, Runnable onRung, Runnable onPeerGone) throws VerbsException {
    try {
      watch =
          reactor.watch(channel, SelectionKey.OP_READ, _ -> (answer() ? onRung : onPeerGone).run());
    } catch (IOException e) {
      throw new VerbsException(
          Reason.NO_RESOURCES, "cannot watch a doorbell: " + e.getMessage(), e);
    }
  }

  private boolean answer() {
    try {
      return channel.read(chimes.clear()) >= 0;
    } catch (IOException e) {
      return false;
    }
  }

  void close() {
    releaseButton();
    if (watch != null) {
      watch.cancel();
    }
    try {
      channel.close();
    } catch (IOException e) {
      LOG.debug("cannot close a doorbell", e);
    }
  }
}
