package io.proverb.nio.channel;

import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;

/** Plain TCP or a Unix socket: the JDK's channel does all the work. */
final class JdkIo implements ChannelIo {
  final SocketChannel socket;
  private final SocketChannel owner;

  JdkIo(SocketChannel owner, SocketChannel socket) {
    this.owner = owner;
    this.socket = socket;
  }

  @Override
  public int read(ByteBuffer target) throws IOException {
    try {
      return socket.read(target);
    } catch (ClosedChannelException e) {
      throw followClose(e);
    }
  }

  @Override
  public long read(ByteBuffer[] targets, int offset, int length) throws IOException {
    try {
      return socket.read(targets, offset, length);
    } catch (ClosedChannelException e) {
      throw followClose(e);
    }
  }

  @Override
  public int write(ByteBuffer source) throws IOException {
    try {
      return socket.write(source);
    } catch (ClosedChannelException e) {
      throw followClose(e);
    }
  }

  @Override
  public long write(ByteBuffer[] sources, int offset, int length) throws IOException {
    try {
      return socket.write(sources, offset, length);
    } catch (ClosedChannelException e) {
      throw followClose(e);
    }
  }

  @Override
  public long sendFile(FileChannel file, long position, long count) throws IOException {
    try {
      return file.transferTo(position, count, socket);
    } catch (ClosedChannelException e) {
      throw followClose(e);
    }
  }

  @Override
  public long receiveFile(FileChannel file, long position, long count) throws IOException {
    try {
      return file.transferFrom(socket, position, count);
    } catch (ClosedChannelException e) {
      throw followClose(e);
    }
  }

  @Override
  public int read(byte[] bytes, int offset, int length, int timeoutMs) throws IOException {
    Socket adaptor = socket.socket();
    if (adaptor.isInputShutdown()) {
      return -1;
    }
    try {
      adaptor.setSoTimeout(timeoutMs);
      return adaptor.getInputStream().read(bytes, offset, length);
    } catch (ClosedChannelException e) {
      throw followClose(e);
    }
  }

  @Override
  public int available() throws IOException {
    Socket adaptor = socket.socket();
    return adaptor.isInputShutdown() ? 0 : adaptor.getInputStream().available();
  }

  @Override
  public void sendUrgentData(int data) throws IOException {
    socket.socket().sendUrgentData(data);
  }

  @Override
  public void shutdownInput() throws IOException {
    socket.shutdownInput();
  }

  @Override
  public void shutdownOutput() throws IOException {
    socket.shutdownOutput();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  /** An interrupt or a failed connect closes the JDK's channel, and ours must follow. */
  <E extends IOException> E followClose(E failure) throws IOException {
    if (!socket.isOpen()) {
      owner.close();
    }
    return failure;
  }
}
