package io.proverb.gateway;

import io.proverb.ByteStream;
import io.proverb.MessageConnection;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Carries the server's messages to a client, placing the data of a READ by RDMA write. */
final class ResponseRelay {
  private final FrameReader server;
  private final MessageConnection client;
  private final Offloads offloads;
  private final MessageBuffer buffer;
  private @Nullable Staging staging;

  ResponseRelay(ByteStream server, MessageConnection client, Offloads offloads, Arena arena) {
    this.server = new FrameReader(server, arena);
    buffer = new MessageBuffer(arena);
    this.client = client;
    this.offloads = offloads;
  }

  /** Returns when the server has closed the connection. */
  void run() throws IOException {
    for (int length; (length = server.nextLength()) >= 0; ) {
      ByteBuffer start = buffer.resize(Math.min(length, ReadResponse.FIXED_BYTES), 0);
      server.read(start);
      ChannelRequest request = null;
      if (Smb2.isPlain(start)) {
        offloads.observe(start);
        request = Smb2.isCompound(start) ? null : offloads.answeredBy(start);
      }
      if (request == null) {
        passOn(readRest(start, length));
      } else {
        answer(request, start, length);
      }
    }
  }

  private void passOn(ByteBuffer message) throws IOException {
    if (Smb2.isPlain(message)
        && Smb2.isCompound(message)
        && Smb2.anyInCompound(message, part -> offloads.answeredBy(part) != null)) {
      throw new ProtocolException(
          "the server put the response to an RDMA request into a compound, which is not carried");
    }
    client.send(message, Pair.PATIENCE);
  }

  private void answer(ChannelRequest request, ByteBuffer start, int length) throws IOException {
    offloads.remove(Smb2.messageId(start), request);
    ByteBuffer response;
    if (request.problem().isPresent()) {
      requireUnsigned(start);
      server.skip(length - start.limit());
      Smb2.makeError(start, Smb2.STATUS_INVALID_PARAMETER);
      response = start.rewind();
    } else if (request.command() == Smb2.READ && ReadResponse.bringsData(start)) {
      requireUnsigned(start);
      place(request, start, length);
      response = start.rewind();
    } else {
      response = readRest(start, length);
    }
    if (request.invalidates()) {
      client.sendAndInvalidate(response, request.descriptors().getFirst().token(), Pair.PATIENCE);
    } else {
      client.send(response, Pair.PATIENCE);
    }
  }

  private void place(ChannelRequest request, ByteBuffer start, int length) throws IOException {
    ReadResponse read = ReadResponse.parse(start, length, request.length());
    if (staging == null) {
      staging = Staging.allocate(client);
    }
    server.skip(read.dataOffset() - start.limit());
    staging.push(server, read.dataLength(), request.descriptors());
    server.skip(length - read.dataOffset() - read.dataLength());
    read.makePlaced(start);
  }

  private static void requireUnsigned(ByteBuffer response) throws ProtocolException {
    if (Smb2.isSigned(response)) {
      throw new ProtocolException(
          "the server signed its response to an RDMA request, and the gateway has no key to sign"
              + " a changed one; have the client sign too, which makes it send data inline");
    }
  }

  private ByteBuffer readRest(ByteBuffer start, int length) throws IOException {
    if (length > client.maxSendSize()) {
      throw new ProtocolException(
          "the server sent a message of %d bytes, but the client takes at most %d; lower the client's read size (rsize)"
              .formatted(length, client.maxSendSize()));
    }
    int present = start.limit();
    ByteBuffer message = buffer.resize(length, present).position(present);
    server.read(message);
    return message.rewind();
  }
}
