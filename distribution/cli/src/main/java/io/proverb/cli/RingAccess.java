package io.proverb.cli;

import io.proverb.ByteStream;
import io.proverb.Connection;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;

/**
 * Stands in for the file in a stream's {@code transferFrom} or {@code transferTo}, so that the
 * checksum is taken in the ring as the bytes pass. Like a pipe, it has no position or size.
 */
final class RingAccess extends FileChannel {
  /** Fills or empties a part of the ring, and returns the count as a channel does. */
  interface Piece {
    int move(ByteBuffer ring) throws IOException;
  }

  private final Piece piece;

  RingAccess(Piece piece) {
    this.piece = piece;
  }

  /** Plain TCP has no ring, and gains nothing by sendfile when the checksum needs a read anyway. */
  static boolean suits(Connection connection) {
    return connection instanceof ByteStream && !connection.path().protocol().equals("tcp");
  }

  @Override
  public int read(ByteBuffer target) throws IOException {
    return piece.move(target);
  }

  @Override
  public int write(ByteBuffer source) throws IOException {
    return piece.move(source);
  }

  @Override
  protected void implCloseChannel() {}

  @Override
  public long read(ByteBuffer[] targets, int offset, int length) {
    throw new UnsupportedOperationException();
  }

  @Override
  public long write(ByteBuffer[] sources, int offset, int length) {
    throw new UnsupportedOperationException();
  }

  @Override
  public int read(ByteBuffer target, long position) {
    throw new UnsupportedOperationException();
  }

  @Override
  public int write(ByteBuffer source, long position) {
    throw new UnsupportedOperationException();
  }

  @Override
  public long position() {
    throw new UnsupportedOperationException();
  }

  @Override
  public FileChannel position(long position) {
    throw new UnsupportedOperationException();
  }

  @Override
  public long size() {
    throw new UnsupportedOperationException();
  }

  @Override
  public FileChannel truncate(long size) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void force(boolean metaData) {
    throw new UnsupportedOperationException();
  }

  @Override
  public long transferTo(long position, long count, WritableByteChannel target) {
    throw new UnsupportedOperationException();
  }

  @Override
  public long transferFrom(ReadableByteChannel source, long position, long count) {
    throw new UnsupportedOperationException();
  }

  @Override
  public MappedByteBuffer map(MapMode mode, long position, long size) {
    throw new UnsupportedOperationException();
  }

  @Override
  public FileLock lock(long position, long size, boolean shared) {
    throw new UnsupportedOperationException();
  }

  @Override
  public FileLock tryLock(long position, long size, boolean shared) {
    throw new UnsupportedOperationException();
  }
}
