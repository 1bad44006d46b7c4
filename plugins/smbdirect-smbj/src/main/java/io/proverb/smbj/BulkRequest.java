package io.proverb.smbj;

import com.hierynomus.mssmb2.SMB2Dialect;
import com.hierynomus.mssmb2.SMB2FileId;
import com.hierynomus.mssmb2.SMB2MessageCommandCode;
import com.hierynomus.mssmb2.SMB2MultiCreditPacket;
import com.hierynomus.smb.SMBBuffer;
import com.hierynomus.smbj.share.TreeConnect;
import io.proverb.BufferDescriptor;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * An SMB2 READ or WRITE whose data goes inline, or through an RDMA channel if it has a descriptor.
 */
final class BulkRequest extends SMB2MultiCreditPacket {
  private static final int STRUCTURE_SIZE = 49;
  private static final int BUFFER_OFFSET = 112;
  private static final int READ_RESPONSE_DATA_OFFSET = 80;
  private static final int CHANNEL_NONE = 0;
  private static final int CHANNEL_RDMA_V1 = 1;
  private static final int CHANNEL_RDMA_V1_INVALIDATE = 2;

  private final SMB2FileId fileId;
  private final long fileOffset;
  private final ByteBuffer data;
  private final @Nullable BufferDescriptor descriptor;
  private final int channel;

  /** A request for the remaining bytes of {@code data}, which is on the heap if it goes inline. */
  BulkRequest(
      SMB2MessageCommandCode command,
      TreeConnect tree,
      SMB2FileId fileId,
      long fileOffset,
      ByteBuffer data,
      @Nullable BufferDescriptor descriptor,
      boolean acceptsInvalidation) {
    SMB2Dialect dialect = tree.getNegotiatedProtocol().getDialect();
    super(
        STRUCTURE_SIZE,
        dialect,
        command,
        tree.getSession().getSessionId(),
        tree.getTreeId(),
        data.remaining());
    this.fileId = fileId;
    this.fileOffset = fileOffset;
    this.data = data;
    this.descriptor = descriptor;
    if (descriptor == null) {
      channel = CHANNEL_NONE;
    } else {
      channel =
          acceptsInvalidation && dialect != SMB2Dialect.SMB_3_0
              ? CHANNEL_RDMA_V1_INVALIDATE
              : CHANNEL_RDMA_V1;
    }
  }

  /**
   * The bytes asked for. Known once it is sent: smbj shortens a request when credits are scarce.
   */
  int length() {
    return getPayloadSize();
  }

  @Override
  protected void writeTo(SMBBuffer out) {
    out.putUInt16(STRUCTURE_SIZE);
    if (header.getMessage() == SMB2MessageCommandCode.SMB2_READ) {
      putRead(out);
    } else {
      putWrite(out);
    }
  }

  private void putRead(SMBBuffer out) {
    out.putByte((byte) READ_RESPONSE_DATA_OFFSET).putByte((byte) 0); // Padding, Flags
    putRange(out, length());
    out.putUInt32(1); // MinimumCount
    putChannel(out);
    out.putRawBytes(descriptor == null ? new byte[1] : wireForm(descriptor));
  }

  private void putWrite(SMBBuffer out) {
    out.putUInt16(descriptor == null ? BUFFER_OFFSET : 0); // DataOffset
    putRange(out, descriptor == null ? length() : 0);
    putChannel(out);
    out.putUInt32(0); // Flags
    if (descriptor == null) {
      out.putRawBytes(data.array(), data.arrayOffset() + data.position(), length());
    } else {
      out.putRawBytes(wireForm(descriptor));
    }
  }

  private void putRange(SMBBuffer out, int lengthField) {
    out.putUInt32(lengthField).putUInt64(fileOffset);
    fileId.write(out);
  }

  /** Channel, RemainingBytes, ChannelInfoOffset and ChannelInfoLength. */
  private void putChannel(SMBBuffer out) {
    boolean inline = descriptor == null;
    out.putUInt32(channel).putUInt32(inline ? 0 : length());
    out.putUInt16(inline ? 0 : BUFFER_OFFSET).putUInt16(inline ? 0 : BufferDescriptor.BYTES);
  }

  /** ksmbd moves as much as a descriptor covers, so it covers no more than the request. */
  private byte[] wireForm(BufferDescriptor granted) {
    ByteBuffer bytes = ByteBuffer.allocate(BufferDescriptor.BYTES);
    new BufferDescriptor(granted.address(), granted.token(), length()).writeTo(bytes);
    return bytes.array();
  }
}
