package io.proverb.cli;

import java.io.Closeable;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** The file, pipe or standard input that is sent. */
final class Source implements Closeable {
  private final String name;
  private final FileChannel channel;
  private final long size;

  private Source(String name, FileChannel channel, long size) {
    this.name = name;
    this.channel = channel;
    this.size = size;
  }

  /** Opens a file, or standard input for {@code -}. */
  static Source open(String file) throws TransferException {
    if (file.equals("-")) {
      return new Source("standard input", new FileInputStream(FileDescriptor.in).getChannel(), -1);
    }
    Path path = Path.of(file);
    if (Files.isDirectory(path)) {
      throw new TransferException(
          "cannot send " + file + ": it is a directory; pipe 'tar c' into 'proverb send -'");
    }
    try {
      long size = Files.isRegularFile(path) ? Files.size(path) : -1;
      return new Source(file, FileChannel.open(path), size);
    } catch (IOException e) {
      throw new TransferException("cannot read " + file, e);
    }
  }

  /** The size of a regular file, or -1. */
  long size() {
    return size;
  }

  int read(ByteBuffer target) throws TransferException {
    try {
      return channel.read(target);
    } catch (IOException e) {
      throw new TransferException("cannot read " + name, e);
    }
  }

  /** Reads bytes that the file's size promised. */
  int readPromised(ByteBuffer target) throws TransferException {
    int count = read(target);
    if (count < 0) {
      throw new TransferException("cannot read " + name + ": it shrank while it was being sent");
    }
    return count;
  }

  /** Also ends a read that another thread waits in. */
  @Override
  public void close() throws IOException {
    channel.close();
  }
}
