package io.proverb.ibverbs;

import io.proverb.linux.Errno;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.Retries;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * A copy of a connection manager's event, which has been acknowledged.
 *
 * @param parameters the depths as the event has them, and the private data
 */
record CmEvent(int type, int status, long id, long listenId, ConnectParameters parameters) {
  /** The next event, or null if there is none. */
  static @Nullable CmEvent read(long channel) {
    try (Arena arena = Arena.ofConfined()) {
      long pointer = Memory.variable(arena);
      if (Call.RDMA_GET_CM_EVENT.quick(channel, pointer, 0) != 0) {
        return null;
      }
      long event = Memory.pointerAt(pointer);
      long connection = Field.CM_EVENT_CONN.in(event);
      long data = Field.CONN_DATA.get(connection);
      CmEvent copy =
          new CmEvent(
              Field.CM_EVENT_TYPE.getInt(event),
              Field.CM_EVENT_STATUS.getInt(event),
              Field.CM_EVENT_ID.get(event),
              Field.CM_EVENT_LISTEN_ID.get(event),
              new ConnectParameters(
                  Field.CONN_INITIATOR.getInt(connection),
                  Field.CONN_RESPONDER.getInt(connection),
                  Retries.NO_RNR,
                  data == 0
                      ? ByteBuffer.allocate(0)
                      : Memory.ALL
                          .asSlice(data, Field.CONN_DATA_LENGTH.get(connection))
                          .asByteBuffer()));
      Call.RDMA_ACK_CM_EVENT.quick(event, 0, 0);
      return copy;
    }
  }

  /**
   * What the peer stated. The kernel turns the depths round to this end's point of view, except in
   * the reply that establishes an iWARP connection.
   */
  ConnectParameters peer() {
    return type == C.RDMA_CM_EVENT_ESTABLISHED
        ? parameters
        : new ConnectParameters(
            parameters.responderResources(),
            parameters.initiatorDepth(),
            parameters.retries(),
            parameters.privateData());
  }

  /** The private data, if it is a line of text: a refusal's reason. Otherwise empty. */
  String text() {
    String text =
        StandardCharsets.UTF_8.decode(parameters.privateData()).toString().replaceFirst("\0+$", "");
    return text.chars().anyMatch(Character::isISOControl) ? "" : text;
  }

  /** The status in words. */
  String cause() {
    return status < 0 ? Errno.text(-status) : "status " + status;
  }
}
