package io.proverb.cli;

import io.proverb.BufferDescriptor;
import io.proverb.ByteStream;
import io.proverb.Connection;
import io.proverb.DirectBuffer;
import io.proverb.Grant;
import io.proverb.MessageConnection;
import io.proverb.Proverb;
import io.proverb.TransportPath;
import io.proverb.verbs.Capability;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Tries each operation of one device against a {@link VerifyServer}, on a connection of its own.
 */
final class Verification {
  static final int CHUNK_BYTES = 16 * 1024;
  private static final int STREAM_CHUNKS = 64;
  private static final int MOST_INLINE = 160;
  private static final int MARGIN = 100;
  private static final int LENGTH = VerifyMessage.RANGE_BYTES;

  private final Proverb proverb;
  private final VerifyTarget target;
  private final Map<String, VerifyReport.Cell> cells = new LinkedHashMap<>();
  private @Nullable TransportPath path;
  private @Nullable VerifyMessage welcome;

  private interface Step {
    void run(MessageConnection connection) throws IOException;
  }

  /** A step that this path does not have, which is no failure. */
  private static final class NotOffered extends IOException {
    NotOffered(String why) {
      super(why);
    }
  }

  private Verification(Proverb proverb, VerifyTarget target) {
    this.proverb = proverb;
    this.target = target;
  }

  /** Tries everything. {@code label} names the row if not even a connection comes about. */
  static VerifyReport.Row run(Proverb proverb, VerifyTarget target, String label) {
    var verification = new Verification(proverb, target);
    verification.tryAll();
    TransportPath taken = verification.path;
    return new VerifyReport.Row(
        taken == null ? label : VerifyReport.name(taken.provider(), taken.device()),
        verification.cells);
  }

  private void tryAll() {
    tryProtocol(target);
    VerifyTarget messages = target;
    if (welcome != null && welcome.kind() == VerifyMessage.Kind.WELCOME) {
      VerifyTarget other = target.other(proverb, (int) welcome.range().address() & 0xFFFF);
      tryProtocol(other);
      messages = target.scheme().equals(VerifyTarget.MESSAGES) ? target : other;
    }
    if (VerifyReport.Cell.OK.equals(cells.get(VerifyTarget.MESSAGES))) {
      tryStep("send", messages, this::send);
      tryStep("inline", messages, this::sendInline);
      tryStep("read", messages, this::read);
      tryStep("write", messages, this::write);
      tryStep("window", messages, this::useWindow);
      tryStep("invalidate", messages, this::invalidate);
    }
    String why =
        welcome != null && welcome.kind() == VerifyMessage.Kind.HELLO
            ? onlyEchoes().getMessage()
            : "there was no connection to try it on";
    VerifyReport.COLUMNS.forEach(
        column -> cells.putIfAbsent(column, VerifyReport.Cell.notTried(String.valueOf(why))));
  }

  private void tryProtocol(VerifyTarget protocol) {
    ByteBuffer hello = new VerifyMessage(VerifyMessage.Kind.HELLO).encode();
    try (Connection connection = ProverbCommand.connect(proverb, protocol.strict())) {
      if (connection.path().isFallback()) {
        throw new IOException("it went by " + connection.path());
      }
      path = path == null ? connection.path() : path;
      VerifyMessage answer = decode(exchange(connection, hello));
      welcome = welcome == null || connection instanceof MessageConnection ? answer : welcome;
      int chunks = connection instanceof ByteStream ? STREAM_CHUNKS : 1;
      for (int i = 0; i < chunks; i++) {
        echo(connection, CHUNK_BYTES - i);
      }
      cells.put(protocol.scheme(), VerifyReport.Cell.OK);
    } catch (IOException e) {
      cells.put(protocol.scheme(), VerifyReport.Cell.failed(Text.describe(e)));
    }
  }

  private void tryStep(String column, VerifyTarget messages, Step step) {
    try (MessageConnection connection = proverb.connectMessages(messages.uri())) {
      step.run(connection);
      cells.put(column, VerifyReport.Cell.OK);
    } catch (NotOffered e) {
      cells.put(column, VerifyReport.Cell.notTried(Text.describe(e)));
    } catch (IOException | IllegalArgumentException e) {
      cells.put(column, VerifyReport.Cell.failed(Text.describe(e)));
    }
  }

  private void send(MessageConnection connection) throws IOException {
    for (int length = 1024; length <= CHUNK_BYTES; length += 1023) {
      echo(connection, length);
    }
  }

  private void sendInline(MessageConnection connection) throws IOException {
    require(connection, Capability.INLINE_DATA, "the device takes no inline data");
    for (int length = 1; length <= MOST_INLINE; length += 3) {
      echo(connection, length);
    }
  }

  private void read(MessageConnection connection) throws IOException {
    BufferDescriptor range =
        ask(connection, new VerifyMessage(VerifyMessage.Kind.GRANT_READ)).range();
    DirectBuffer buffer = connection.allocate(LENGTH);
    connection.startRead(List.of(range), 0, buffer, 0, LENGTH).await(VerifyMessage.PATIENCE);
    check(VerifyMessage.holdsPattern(buffer.memory()), "the bytes that were read are wrong");
  }

  private void write(MessageConnection connection) throws IOException {
    BufferDescriptor range =
        ask(connection, new VerifyMessage(VerifyMessage.Kind.GRANT_WRITE)).range();
    connection
        .startWrite(List.of(range), 0, VerifyMessage.filled(connection), 0, LENGTH)
        .await(VerifyMessage.PATIENCE);
    ask(connection, new VerifyMessage(VerifyMessage.Kind.COMPARE));
  }

  /** A grant of part of a buffer works, and is refused once it has been closed. */
  private void useWindow(MessageConnection connection) throws IOException {
    DirectBuffer buffer = connection.allocate(LENGTH + 2L * MARGIN);
    Grant grant = buffer.grantWrite(MARGIN, LENGTH);
    var fill = new VerifyMessage(VerifyMessage.Kind.FILL, grant.descriptor());
    ask(connection, fill);
    check(
        VerifyMessage.holdsPattern(buffer.memory().asSlice(MARGIN, LENGTH)),
        "the peer's write did not land in the window");
    grant.close();
    try {
      ask(connection, fill);
    } catch (SocketTimeoutException e) {
      throw e;
    } catch (IOException refused) {
      return; // The device ends the connection for it.
    }
    throw new IOException("the peer could still write after the window was closed");
  }

  private void invalidate(MessageConnection connection) throws IOException {
    require(
        connection,
        Capability.REMOTE_INVALIDATION,
        "the device has no windows that a peer can invalidate");
    if (requireServer().range().token() == 0) {
      throw new NotOffered("the peer's device cannot invalidate");
    }
    DirectBuffer buffer = connection.allocate(LENGTH);
    for (int round = 0; round < 2; round++) { // The second may reuse the first's window.
      try (Grant grant = buffer.grantWrite(0, LENGTH)) {
        ask(connection, new VerifyMessage(VerifyMessage.Kind.FILL, grant.descriptor()));
        ask(connection, new VerifyMessage(VerifyMessage.Kind.INVALIDATE, grant.descriptor()));
        check(grant.wasInvalidatedByPeer(), "the device did not report the invalidation");
      }
    }
  }

  private static NotOffered onlyEchoes() {
    return new NotOffered(
        "the peer only echoes; run 'proverb devices --verify --listen URI' there");
  }

  private VerifyMessage requireServer() throws NotOffered {
    if (welcome == null || welcome.kind() != VerifyMessage.Kind.WELCOME) {
      throw onlyEchoes();
    }
    return welcome;
  }

  private void require(Connection connection, Capability capability, String otherwise)
      throws NotOffered {
    if (!can(proverb, connection, capability)) {
      throw new NotOffered(otherwise);
    }
  }

  /** Whether the device under a connection has a capability. */
  static boolean can(Proverb proverb, Connection connection, Capability capability) {
    return proverb.providers().stream()
        .filter(provider -> provider.name().equals(connection.path().provider()))
        .flatMap(provider -> provider.devices().stream())
        .anyMatch(
            device ->
                device.name().equals(connection.path().device())
                    && device.capabilities().contains(capability));
  }

  private VerifyMessage ask(MessageConnection connection, VerifyMessage request)
      throws IOException {
    requireServer();
    VerifyMessage answer = decode(exchange(connection, request.encode()));
    check(answer.kind() == VerifyMessage.Kind.DONE, "the peer found the bytes wrong");
    return answer;
  }

  private static VerifyMessage decode(ByteBuffer answer) throws ProtocolException {
    return VerifyMessage.decode(answer)
        .orElseThrow(
            () -> new ProtocolException("the peer is not 'proverb devices --verify --listen'"));
  }

  private static void echo(Connection connection, int length) throws IOException {
    ByteBuffer sent = ByteBuffer.wrap(VerifyMessage.pattern(length));
    check(exchange(connection, sent.duplicate()).equals(sent), length + " bytes came back changed");
  }

  /** Sends bytes, and returns as many of the peer's. */
  private static ByteBuffer exchange(Connection connection, ByteBuffer request) throws IOException {
    ByteBuffer answer = ByteBuffer.allocate(request.remaining());
    switch (connection) {
      case ByteStream stream -> {
        stream.write(request, VerifyMessage.PATIENCE);
        readFully(stream, answer);
      }
      case MessageConnection messages -> {
        messages.send(request, VerifyMessage.PATIENCE);
        check(
            messages.nextLength(VerifyMessage.PATIENCE) == answer.capacity(),
            "the peer hung up, or gave another answer than was asked for");
        messages.receive(answer);
      }
    }
    return answer.flip();
  }

  static void readFully(ByteStream stream, ByteBuffer target) throws IOException {
    while (target.hasRemaining()) {
      check(stream.read(target, VerifyMessage.PATIENCE) >= 0, "the peer hung up");
    }
  }

  private static void check(boolean holds, String otherwise) throws IOException {
    if (!holds) {
      throw new IOException(otherwise);
    }
  }
}
