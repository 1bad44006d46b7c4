package io.proverb.example;

import io.proverb.BufferDescriptor;
import io.proverb.ByteStream;
import io.proverb.DirectBuffer;
import io.proverb.EventLoop;
import io.proverb.Grant;
import io.proverb.Listener;
import io.proverb.MessageConnection;
import io.proverb.Proverb;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** The code of docs/api.md. */
final class Guide {
  private Guide() {}

  static void streams(
      Proverb proverb,
      String uri,
      ByteBuffer header,
      ByteBuffer body,
      FileChannel file,
      ByteBuffer reply)
      throws IOException {
    try (ByteStream stream = proverb.connectStream(uri)) {
      stream.write(new ByteBuffer[] {header, body}); // small pieces travel together
      stream.transferFrom(file, 0, file.size()); // from the file into the peer's ring
      stream.shutdownOutput();
      stream.read(reply, Duration.ofSeconds(5));
    }
  }

  static int inPlace(ByteStream stream, Consumer<MemorySegment> parser) throws IOException {
    return stream.readInPlace(
        (memory, offset, length) -> {
          parser.accept(memory.asSlice(offset, length)); // valid during this call alone
          return length;
        },
        Duration.ofSeconds(5));
  }

  static void messages(MessageConnection connection) throws IOException {
    ByteBuffer message = ByteBuffer.allocateDirect(connection.maxReceiveSize());
    while (connection.receive(message.clear()) >= 0) {
      connection.send(message.flip());
    }
  }

  static byte[] grant(MessageConnection connection, int size) throws IOException {
    try (DirectBuffer buffer = connection.allocate(size)) {
      try (Grant grant = buffer.grantWrite(0, size)) {
        ByteBuffer request = ByteBuffer.allocate(BufferDescriptor.BYTES);
        grant.descriptor().writeTo(request);
        connection.send(request.flip());
        connection.receive(request.clear()); // the peer says that it has written
      }
      return buffer.memory().toArray(ValueLayout.JAVA_BYTE);
    }
  }

  static void place(MessageConnection connection, ByteBuffer request, DirectBuffer data, int size)
      throws IOException {
    List<BufferDescriptor> target = List.of(BufferDescriptor.readFrom(request));
    connection.startWrite(target, 0, data, 0, size).await();
    connection.send(ByteBuffer.allocate(1));
  }

  static void loop(
      Proverb proverb,
      Listener<ByteStream> listener,
      Consumer<ByteBuffer> consumer,
      BooleanSupplier running) {
    ByteBuffer buffer = ByteBuffer.allocateDirect(65_536);
    try (EventLoop loop = proverb.newEventLoop()) {
      loop.register(
          listener,
          () ->
              acceptAll(
                  listener,
                  stream -> loop.register(stream, () -> drain(stream, buffer, consumer))));
      while (running.getAsBoolean()) {
        loop.run(Duration.ofSeconds(1));
      }
    }
  }

  static void acceptAll(Listener<ByteStream> listener, Consumer<ByteStream> serve) {
    try {
      for (var next = listener.tryAccept(); next.isPresent(); next = listener.tryAccept()) {
        serve.accept(next.get());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void drain(ByteStream stream, ByteBuffer buffer, Consumer<ByteBuffer> consumer) {
    try {
      int count;
      while ((count = stream.tryRead(buffer.clear())) > 0) {
        consumer.accept(buffer.flip());
      }
      if (count < 0) {
        stream.close();
      }
    } catch (IOException _) {
      stream.abort();
    }
  }

  static void closing(ByteStream stream) throws ExecutionException, InterruptedException {
    stream.close();
    stream.whenClosed().get(); // fails, with the count, if anything was dropped
  }
}
