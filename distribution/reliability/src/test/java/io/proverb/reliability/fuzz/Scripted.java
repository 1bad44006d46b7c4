package io.proverb.reliability.fuzz;

import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.BufferDescriptor;
import io.proverb.ByteStream;
import io.proverb.DirectBuffer;
import io.proverb.Grant;
import io.proverb.MessageConnection;
import io.proverb.Transfer;
import io.proverb.TransportPath;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Connections whose peer has sent what a script says, and then gone. What is sent to them is
 * dropped.
 */
public final class Scripted {
  private static final int MAX_BYTES = 1 << 20;
  private static final MemorySegment REGISTERED = MemorySegment.ofArray(new byte[MAX_BYTES]);

  private final ArrayDeque<ByteBuffer> script = new ArrayDeque<>();

  /** Adds a message, or a piece of the stream. An empty one is left out. */
  public void add(byte[] bytes) {
    if (bytes.length > 0) {
      script.add(ByteBuffer.wrap(bytes));
    }
  }

  public ByteStream stream() {
    return as(ByteStream.class);
  }

  /**
   * A transfer that reaches outside its descriptors or its local buffer is an {@link
   * AssertionError}.
   */
  public MessageConnection messages() {
    return as(MessageConnection.class);
  }

  private <T> T as(Class<T> type) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (_, method, args) -> answer(method.getName(), args)));
  }

  private Object answer(String method, Object[] args) {
    return switch (method) {
      case "read", "tryRead" -> deliver((ByteBuffer) args[0], false);
      case "receive", "tryReceive" -> deliver((ByteBuffer) args[0], true);
      case "nextLength" -> script.isEmpty() ? -1 : script.peek().remaining();
      case "write", "send", "sendAndInvalidate" -> drop((ByteBuffer) args[0]);
      case "maxSendSize", "maxTransferSize" -> MAX_BYTES;
      case "allocate" -> new Buffer(REGISTERED.asSlice(0, (long) args[0]));
      case "startRead", "startWrite" ->
          transfer(
              (List<?>) args[0],
              (long) args[1],
              (DirectBuffer) args[2],
              (long) args[3],
              (int) args[4]);
      case "path" -> new TransportPath("tcp", "", "tcp", "", Map.of(), List.of(), Optional.empty());
      case "close", "abort", "await", "remoteAddress" -> null;
      default -> throw new UnsupportedOperationException(method);
    };
  }

  private int deliver(ByteBuffer target, boolean whole) {
    ByteBuffer next = script.peek();
    if (next == null) {
      return -1;
    }
    if (whole && next.remaining() > target.remaining()) {
      throw new IllegalArgumentException("the message does not fit");
    }
    int count = Math.min(next.remaining(), target.remaining());
    target.put(next.slice(next.position(), count));
    if (!next.position(next.position() + count).hasRemaining()) {
      script.remove();
    }
    return count;
  }

  private static int drop(ByteBuffer source) {
    int count = source.remaining();
    source.position(source.limit());
    return count;
  }

  private Transfer transfer(
      List<?> remote, long remoteOffset, DirectBuffer local, long offset, int length) {
    long granted = remote.stream().mapToLong(range -> ((BufferDescriptor) range).length()).sum();
    assertTrue(
        length > 0 && remoteOffset >= 0 && remoteOffset + length <= granted, "outside the grant");
    assertTrue(offset >= 0 && offset + length <= local.memory().byteSize(), "outside the buffer");
    return as(Transfer.class);
  }

  private record Buffer(MemorySegment memory) implements DirectBuffer {
    @Override
    public Grant grantRead(long offset, int length) {
      throw new AssertionError("a receiver grants nothing");
    }

    @Override
    public Grant grantWrite(long offset, int length) {
      throw new AssertionError("a receiver grants nothing");
    }

    @Override
    public void close() {}
  }
}
