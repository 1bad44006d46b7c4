package io.proverb.cli;

import io.proverb.BufferDescriptor;
import io.proverb.ByteStream;
import io.proverb.Connection;
import io.proverb.DirectBuffer;
import io.proverb.Listener;
import io.proverb.MessageConnection;
import io.proverb.Proverb;
import io.proverb.verbs.Capability;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The serving end of {@code devices --verify}. It listens with both protocols. */
final class VerifyServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(VerifyServer.class);

  private final Proverb proverb;
  private final Listener<Connection> first;
  private final Listener<Connection> second;

  /** The other protocol gets a free port. */
  VerifyServer(Proverb proverb, VerifyTarget target) throws IOException {
    this.proverb = proverb;
    first = proverb.listen(target.uri());
    try {
      second = proverb.listen(target.other(proverb, 0).uri());
    } catch (IOException | RuntimeException e) {
      first.close();
      throw e;
    }
    inBackground(() -> acceptAll(first));
    inBackground(() -> acceptAll(second));
  }

  String uri() {
    return first.uri();
  }

  private interface Job {
    void run() throws IOException;
  }

  private static void inBackground(Job job) {
    Runnable task =
        () -> {
          try {
            job.run();
          } catch (IOException | IllegalArgumentException e) {
            LOG.debug("a verification ended", e); // The other end reports it.
          }
        };
    Thread.ofPlatform().daemon().name("proverb-verify").start(task);
  }

  private void acceptAll(Listener<Connection> listener) throws IOException {
    while (true) {
      Connection client = listener.accept();
      inBackground(
          () -> {
            try (client) {
              switch (client) {
                case ByteStream stream -> serve(stream);
                case MessageConnection messages -> serve(messages);
              }
            }
          });
    }
  }

  private VerifyMessage welcome(Connection client) {
    int invalidates = Verification.can(proverb, client, Capability.SEND_WITH_INVALIDATE) ? 1 : 0;
    return new VerifyMessage(
        VerifyMessage.Kind.WELCOME,
        new BufferDescriptor(second.address().getPort(), invalidates, 0));
  }

  private void serve(ByteStream stream) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(Verification.CHUNK_BYTES);
    Verification.readFully(stream, bytes.limit(VerifyMessage.BYTES));
    stream.write(welcome(stream).encode(), VerifyMessage.PATIENCE);
    while (stream.read(bytes.clear(), VerifyMessage.PATIENCE) >= 0) {
      stream.write(bytes.flip(), VerifyMessage.PATIENCE);
    }
  }

  private void serve(MessageConnection client) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(Verification.CHUNK_BYTES);
    DirectBuffer pattern = VerifyMessage.filled(client);
    DirectBuffer target = client.allocate(VerifyMessage.RANGE_BYTES);
    while (client.receive(bytes.clear(), VerifyMessage.PATIENCE) >= 0) {
      VerifyMessage request = VerifyMessage.decode(bytes.flip()).orElse(null);
      if (request == null) {
        client.send(bytes, VerifyMessage.PATIENCE);
      } else if (request.kind() == VerifyMessage.Kind.INVALIDATE) {
        client.sendAndInvalidate(
            new VerifyMessage(VerifyMessage.Kind.DONE).encode(),
            request.range().token(),
            VerifyMessage.PATIENCE);
      } else {
        client.send(answer(request, client, pattern, target).encode(), VerifyMessage.PATIENCE);
      }
    }
  }

  private VerifyMessage answer(
      VerifyMessage request, MessageConnection client, DirectBuffer pattern, DirectBuffer target)
      throws IOException {
    int length = VerifyMessage.RANGE_BYTES;
    return switch (request.kind()) {
      case HELLO -> welcome(client);
      case GRANT_READ ->
          new VerifyMessage(VerifyMessage.Kind.DONE, pattern.grantRead(0, length).descriptor());
      case GRANT_WRITE ->
          new VerifyMessage(VerifyMessage.Kind.DONE, target.grantWrite(0, length).descriptor());
      case COMPARE ->
          new VerifyMessage(
              VerifyMessage.holdsPattern(target.memory())
                  ? VerifyMessage.Kind.DONE
                  : VerifyMessage.Kind.FAILED);
      case FILL -> {
        client
            .startWrite(List.of(request.range()), 0, pattern, 0, length)
            .await(VerifyMessage.PATIENCE);
        yield new VerifyMessage(VerifyMessage.Kind.DONE);
      }
      default -> new VerifyMessage(VerifyMessage.Kind.FAILED);
    };
  }

  @Override
  public void close() {
    first.close();
    second.close();
  }
}
