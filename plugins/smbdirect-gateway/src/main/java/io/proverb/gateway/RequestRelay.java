package io.proverb.gateway;

import io.proverb.ByteStream;
import io.proverb.MessageConnection;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries a client's requests to the server, fetching the data of a WRITE by RDMA read. */
final class RequestRelay {
  private static final Logger LOG = LoggerFactory.getLogger(Gateway.class);
  private static final Duration UNTIL_IT_SPEAKS = Duration.ofDays(365L * 100);

  private final String name;
  private final MessageConnection client;
  private final ByteStream server;
  private final Offloads offloads;
  private final MessageBuffer buffer;
  private final int maxTransfer;
  private @Nullable Staging staging;
  private long refusals;

  RequestRelay(
      String name, MessageConnection client, ByteStream server, Offloads offloads, Arena arena) {
    buffer = new MessageBuffer(arena);
    this.name = name;
    this.client = client;
    this.server = server;
    this.offloads = offloads;
    maxTransfer =
        Math.min(client.maxTransferSize(), FrameReader.MAX_LENGTH - ChannelRequest.FIXED_BYTES);
  }

  /** Returns when the client has disconnected. */
  void run() throws IOException {
    for (int length; (length = client.nextLength(UNTIL_IT_SPEAKS)) >= 0; ) {
      if (length > FrameReader.MAX_LENGTH) {
        throw new ProtocolException(
            "its message of " + length + " bytes is too long for SMB over TCP");
      }
      ByteBuffer message = buffer.resize(length, 0);
      client.receive(message);
      if (namesChannel(message)) {
        relayInline(message);
      } else {
        server.write(buffer.frame(length, length), Pair.PATIENCE);
      }
    }
  }

  private boolean namesChannel(ByteBuffer message) throws ProtocolException {
    int dialect = offloads.dialect();
    return Smb2.isPlain(message)
        && Smb2.anyInCompound(message, part -> ChannelRequest.namesChannel(part, dialect));
  }

  private void relayInline(ByteBuffer message) throws IOException {
    if (Smb2.isSigned(message)) {
      throw new ProtocolException(
          "a signed request names an RDMA channel, and the gateway has no key to sign its inline"
              + " form; have the client send data inline when it signs");
    }
    if (Smb2.isCompound(message)) {
      throw new ProtocolException(
          "a request in a compound names an RDMA channel; have the client send it alone");
    }
    ChannelRequest request = ChannelRequest.parse(message, offloads.dialect(), maxTransfer);
    request.problem().ifPresent(problem -> logRefusal(request, problem));
    offloads.add(Smb2.messageId(message), request);
    request.makeInline(message);
    int fixed = ChannelRequest.FIXED_BYTES;
    int data = request.inlineBytes();
    if (data == 0) {
      // The variable part of a request is never shorter than one byte.
      buffer.resize(fixed + 1, fixed).put(fixed, (byte) 0);
      server.write(buffer.frame(fixed + 1, fixed + 1), Pair.PATIENCE);
      return;
    }
    if (staging == null) {
      staging = Staging.allocate(client);
    }
    // If a read fails the stream is closed, and a server acts on no message that is incomplete.
    server.write(buffer.frame(fixed + data, fixed), Pair.PATIENCE);
    staging.pull(request.descriptors(), data, server);
  }

  /** Logs the 1st, 2nd, 4th and so on, so that a client cannot flood the log. */
  private void logRefusal(ChannelRequest request, String problem) {
    if (Long.bitCount(++refusals) == 1) {
      LOG.warn(
          "{} gets STATUS_INVALID_PARAMETER for a {} (refusal {}): {}",
          name,
          request.name(),
          refusals,
          problem);
    }
  }
}
