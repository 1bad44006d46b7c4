package io.proverb.smbj;

import com.hierynomus.mserref.NtStatus;
import com.hierynomus.mssmb2.SMB2MessageCommandCode;
import com.hierynomus.mssmb2.SMB2Packet;
import com.hierynomus.mssmb2.SMBApiException;
import com.hierynomus.mssmb2.messages.SMB2ReadResponse;
import com.hierynomus.mssmb2.messages.SMB2WriteResponse;
import com.hierynomus.protocol.transport.TransportException;
import com.hierynomus.smbj.common.SMBRuntimeException;
import com.hierynomus.smbj.session.Session;
import com.hierynomus.smbj.share.File;
import com.hierynomus.smbj.share.TreeConnect;
import io.proverb.BufferDescriptor;
import io.proverb.DirectBuffer;
import io.proverb.Grant;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** One buffer of a transfer, and the request that is using it. */
final class Slot {
  /** From the SMB2 header. smbj reads this field of a READ response, and drops it. */
  private static final int DATA_REMAINING = 72;

  /** The bytes that the next request covers lie between its position and limit. */
  final ByteBuffer data;

  /** The place in the file of the buffer's first byte. */
  long fileOffset;

  private final File file;
  private final TreeConnect tree;
  private final @Nullable DirectBuffer registered;
  private final boolean acceptsInvalidation;
  private @Nullable Pending pending;

  private record Pending(BulkRequest request, Future<SMB2Packet> response, @Nullable Grant grant) {}

  /** A slot whose data goes inline. */
  Slot(File file, int size) {
    this(file, ByteBuffer.allocate(size), null, false);
  }

  /** A slot whose data goes by RDMA. */
  Slot(File file, DirectBuffer buffer, int size, boolean acceptsInvalidation) {
    this(
        file,
        buffer.memory().asSlice(0, Math.min(size, buffer.memory().byteSize())).asByteBuffer(),
        buffer,
        acceptsInvalidation);
  }

  private Slot(
      File file, ByteBuffer data, @Nullable DirectBuffer registered, boolean acceptsInvalidation) {
    this.acceptsInvalidation = acceptsInvalidation;
    this.file = file;
    this.data = data;
    this.registered = registered;
    tree = file.getDiskShare().getTreeConnect();
  }

  /** Sends a READ or WRITE, and returns how many bytes it asks for. */
  int start(SMB2MessageCommandCode command) throws IOException {
    Grant grant = null;
    if (registered != null) {
      grant =
          command == SMB2MessageCommandCode.SMB2_READ
              ? registered.grantWrite(data.position(), data.remaining())
              : registered.grantRead(data.position(), data.remaining());
    }
    try {
      BufferDescriptor descriptor = grant == null ? null : grant.descriptor();
      var request =
          new BulkRequest(
              command,
              tree,
              file.getFileId(),
              fileOffset + data.position(),
              data,
              descriptor,
              acceptsInvalidation);
      // smbj signs whenever it has a key. That would not cover the data, and would keep a gateway
      // from translating the request, so one with a channel is signed only where that is required.
      Session session = tree.getSession();
      boolean unsigned = grant != null && !session.isSigningRequired();
      pending =
          new Pending(
              request,
              unsigned ? session.getConnection().send(request) : session.send(request),
              grant);
      return request.length();
    } finally {
      if (pending == null && grant != null) {
        grant.close();
      }
    }
  }

  /**
   * Waits for the response and advances the buffer past the bytes that moved.
   *
   * @return whether those are all that the request asked for
   */
  boolean finish() throws IOException {
    BulkRequest request = Objects.requireNonNull(pending).request();
    SMB2MessageCommandCode command = request.getHeader().getMessage();
    SMB2Packet response = await();
    long status = response.getHeader().getStatusCode();
    if (status == NtStatus.STATUS_END_OF_FILE.getValue()
        && command == SMB2MessageCommandCode.SMB2_READ) {
      return false;
    }
    if (status != NtStatus.STATUS_SUCCESS.getValue()) {
      throw new SMBApiException(response.getHeader(), describe(request) + " failed");
    }
    long count =
        switch (response) {
          case SMB2ReadResponse read when read.getDataLength() > 0 || registered == null ->
              read.getDataLength();
          case SMB2ReadResponse read -> placedBytes(read);
          case SMB2WriteResponse write -> Integer.toUnsignedLong(write.getBytesWritten());
          default -> -1;
        };
    boolean stuck = count == 0 && command == SMB2MessageCommandCode.SMB2_WRITE;
    if (response.getHeader().getMessage() != command || count > request.length() || stuck) {
      throw new TransportException(
          "the server answered %s of %d bytes with %s for %d"
              .formatted(
                  describe(request), request.length(), response.getHeader().getMessage(), count));
    }
    if (response instanceof SMB2ReadResponse read) {
      data.put(data.position(), read.getData());
    }
    data.position(data.position() + (int) count);
    return count == request.length();
  }

  private static long placedBytes(SMB2ReadResponse response) {
    ByteBuffer message =
        ByteBuffer.wrap(response.getBuffer().array()).order(ByteOrder.LITTLE_ENDIAN);
    return Integer.toUnsignedLong(
        message.getInt(response.getHeader().getHeaderStartPosition() + DATA_REMAINING));
  }

  private String describe(BulkRequest request) {
    return "%s at offset %d of %s"
        .formatted(
            request.getHeader().getMessage(), fileOffset + data.position(), file.getUncPath());
  }

  boolean isPending() {
    return pending != null;
  }

  /**
   * Waits for the response and then revokes the grant. An interrupt does not cut this short, since
   * a server that met a revoked grant would end the whole connection.
   */
  SMB2Packet await() throws IOException {
    Pending current = Objects.requireNonNull(pending);
    pending = null;
    boolean read = current.request().getHeader().getMessage() == SMB2MessageCommandCode.SMB2_READ;
    long timeoutMs = read ? tree.getConfig().getReadTimeout() : tree.getConfig().getWriteTimeout();
    boolean interrupted = Thread.interrupted();
    try (Grant _ = current.grant()) {
      while (true) {
        try {
          return current.response().get(timeoutMs, TimeUnit.MILLISECONDS);
        } catch (InterruptedException
            | ExecutionException
            | TimeoutException
            | SMBRuntimeException e) {
          Throwable cause = rootOf(e);
          if (!(cause instanceof InterruptedException)) {
            throw new TransportException(
                describe(current.request()) + " got no answer: " + cause.getMessage(), e);
          }
          interrupted = true;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** smbj wraps every cause in several layers, interrupts included. */
  private static Throwable rootOf(Throwable thrown) {
    Throwable cause = thrown.getCause();
    return cause == null ? thrown : rootOf(cause);
  }
}
