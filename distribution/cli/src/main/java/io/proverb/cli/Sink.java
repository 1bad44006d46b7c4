package io.proverb.cli;

import java.io.Closeable;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where received bytes go. A regular file gets them only when whole, from a {@link Draft}. Open
 * descriptors, devices and pipes are written directly.
 */
final class Sink implements Closeable {
  private static final int MAX_LINKS = 40;
  private static final Pattern DESCRIPTOR =
      Pattern.compile("/proc/(\\d+)(?:/task/\\d+)?/fd/(\\d+)");
  private static final Pattern FLAGS = Pattern.compile("flags:\\s*([0-7]+)");
  private static final int O_ACCMODE = 3;

  private final String name;
  private final FileChannel channel;
  private final @Nullable Draft draft;

  private Sink(String name, FileChannel channel, @Nullable Draft draft) {
    this.name = name;
    this.channel = channel;
    this.draft = draft;
  }

  /** Opens a file, or standard output for {@code -}. */
  static Sink open(String file) throws TransferException {
    if (file.equals("-")) {
      return new Sink("standard output", channelOf(FileDescriptor.out), null);
    }
    Path path = Path.of(file).toAbsolutePath();
    if (file.endsWith("/") || Files.isDirectory(path)) {
      throw new TransferException(
          "cannot write " + file + ": it is a directory; name a file in it");
    }
    try {
      return open(file, path);
    } catch (IOException e) {
      throw new TransferException("cannot write " + file, e);
    }
  }

  private static Sink open(String name, Path named) throws IOException {
    Path path = named;
    for (int links = 0; Files.isSymbolicLink(path); links++) {
      Path link = path.resolveSibling(".").toRealPath().resolve(path.getFileName());
      Matcher descriptor = DESCRIPTOR.matcher(link.toString());
      if (descriptor.matches()) {
        return new Sink(name, openDescriptor(link, descriptor), null);
      }
      path = link.resolveSibling(Files.readSymbolicLink(link));
      if (links == MAX_LINKS || !Files.exists(path)) {
        throw new FileSystemException(name, null, "it is a symbolic link that leads to no file");
      }
    }
    if (Files.exists(path) && !Files.isRegularFile(path)) {
      return new Sink(name, FileChannel.open(path, StandardOpenOption.WRITE), null);
    }
    if (Files.exists(path) && !Files.isWritable(path)) {
      throw new AccessDeniedException(name);
    }
    var draft = new Draft(path);
    return new Sink(name, draft.channel(), draft);
  }

  /** A name such as /dev/stdout: whoever opened it has decided whether the file starts empty. */
  private static FileChannel openDescriptor(Path link, Matcher descriptor) throws IOException {
    String number = descriptor.group(2);
    Path info = link.resolveSibling("../fdinfo/" + number);
    Matcher flags = FLAGS.matcher(Files.readString(info));
    if (!flags.find() || (Long.parseLong(flags.group(1), 8) & O_ACCMODE) == 0) {
      throw new FileSystemException(link.toString(), null, "it is not open for writing");
    }
    boolean own = descriptor.group(1).equals(Path.of("/proc/self").toRealPath().toFile().getName());
    if (own && (number.equals("1") || number.equals("2"))) {
      return channelOf(number.equals("1") ? FileDescriptor.out : FileDescriptor.err);
    }
    return FileChannel.open(
        link, Files.isRegularFile(link) ? StandardOpenOption.APPEND : StandardOpenOption.WRITE);
  }

  /** Closing it leaves the descriptor open, for the messages that follow. */
  private static FileChannel channelOf(FileDescriptor standard) {
    return new FileOutputStream(standard) {
      @Override
      public void close() {}
    }.getChannel();
  }

  void write(ByteBuffer chunk) throws TransferException {
    try {
      while (chunk.hasRemaining()) {
        channel.write(chunk);
      }
    } catch (IOException e) {
      throw new TransferException("cannot write " + name, e);
    }
  }

  /** Puts a file on the disk and under its name. */
  void commit() throws TransferException {
    if (draft != null) {
      try {
        draft.commit();
      } catch (IOException e) {
        throw new TransferException("cannot write " + name, e);
      }
    }
  }

  /** Removes a file that was not committed. */
  @Override
  public void close() throws IOException {
    channel.close();
    if (draft != null) {
      draft.close();
    }
  }
}
