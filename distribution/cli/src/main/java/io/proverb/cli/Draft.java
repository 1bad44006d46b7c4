package io.proverb.cli;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HexFormat;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A hidden file that grows until the transfer is verified. It then takes a new target's name, or is
 * copied into an existing one, which so keeps its owner, mode, links and attributes.
 */
final class Draft implements Closeable {
  private final Path target;
  private final boolean replaces;
  private final Path hidden;
  private final FileChannel channel;
  private boolean isOnlyWholeCopy;

  Draft(Path target) throws IOException {
    this.target = target;
    replaces = Files.exists(target);
    Path directory = Objects.requireNonNull(target.getParent());
    if (replaces) {
      // A temporary file is for its owner's eyes only, as the target may be.
      hidden =
          Files.isWritable(directory)
              ? Files.createTempFile(directory, ".proverb-", ".part")
              : Files.createTempFile(".proverb-", ".part");
      channel = FileChannel.open(hidden, READ, WRITE);
    } else {
      String unique = HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
      hidden = directory.resolve(".proverb-" + unique + ".part");
      channel = FileChannel.open(hidden, CREATE_NEW, READ, WRITE);
    }
    Runtime.getRuntime().addShutdownHook(new Thread(this::discard, "proverb-draft"));
  }

  FileChannel channel() {
    return channel;
  }

  /** A signal that ends the process waits for this. */
  synchronized void commit() throws IOException {
    if (!Files.exists(hidden)) {
      throw new IOException("its draft " + hidden + " was removed");
    }
    if (replaces || Files.exists(target, LinkOption.NOFOLLOW_LINKS)) {
      try (FileChannel existing = FileChannel.open(target, CREATE, WRITE)) {
        overwrite(existing);
      }
    } else {
      channel.force(false);
      Files.move(hidden, target, StandardCopyOption.ATOMIC_MOVE);
    }
  }

  /** What needs more room goes first, so that a full disk leaves the old content as it was. */
  private void overwrite(FileChannel existing) throws IOException {
    long oldSize = existing.size();
    long size = channel.size();
    try {
      copy(existing, oldSize, size);
    } catch (IOException e) {
      existing.truncate(oldSize);
      throw e;
    }
    try {
      copy(existing, 0, Math.min(oldSize, size));
      existing.truncate(size).force(false);
    } catch (IOException e) {
      isOnlyWholeCopy = true;
      throw new IOException(Text.describe(e) + "; what was received is kept in " + hidden, e);
    }
  }

  private void copy(FileChannel existing, long from, long to) throws IOException {
    for (long at = from; at < to; ) {
      long count = channel.transferTo(at, to - at, existing.position(at));
      if (count == 0) {
        throw new EOFException("its draft " + hidden + " was cut short");
      }
      at += count;
    }
  }

  private synchronized void discard() {
    if (!isOnlyWholeCopy) {
      var _ = hidden.toFile().delete();
    }
  }

  @Override
  public void close() throws IOException {
    channel.close();
    discard();
  }
}
