package io.proverb.ibverbs;

import io.proverb.verbs.Access;
import io.proverb.verbs.DirectPath;
import io.proverb.verbs.GidEntry;
import io.proverb.verbs.Retries;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** Moves an {@code ibv_qp} through its states. */
final class Transitions {
  /** 0.64 ms: how long a peer waits before it repeats a send that found no receive. */
  private static final int RNR_TIMER = 12;

  /** 0.54 s, as the connection manager chooses on RoCE: how long to wait for an acknowledgement. */
  private static final int ACK_TIMEOUT = 17;

  private static final int HOP_LIMIT = 64;

  /**
   * Older kernels ask for MAC and VLAN attributes, in higher bits, that libibverbs does not have.
   */
  private static final int KNOWN_ATTRIBUTES = 2 * C.IBV_QP_DEST_QPN - 1;

  private Transitions() {}

  static void initDirect(long qp, int port) throws CallException {
    try (Arena arena = Arena.ofConfined()) {
      long attributes = attributes(arena, C.IBV_QPS_INIT);
      Field.QP_ATTR_PORT.set(attributes, port);
      Field.QP_ATTR_ACCESS.set(attributes, IbvDomain.flagsOf(Access.REMOTE_READ_WRITE));
      Call.IBV_MODIFY_QP.run(
          qp,
          attributes,
          C.IBV_QP_STATE | C.IBV_QP_PKEY_INDEX | C.IBV_QP_PORT | C.IBV_QP_ACCESS_FLAGS);
    }
  }

  static void connectDirect(long qp, GidEntry local, DirectPath path) throws CallException {
    try (Arena arena = Arena.ofConfined()) {
      long attributes = attributes(arena, C.IBV_QPS_RTR);
      Field.QP_ATTR_MTU.set(
          attributes, C.IBV_MTU_256 + Integer.numberOfTrailingZeros(path.mtu() / 256));
      Field.QP_ATTR_DEST_QP.set(attributes, path.remoteQueuePair());
      Field.QP_ATTR_RQ_PSN.set(attributes, path.remotePsn());
      Field.QP_ATTR_IRD.set(attributes, path.readDepth());
      Field.QP_ATTR_RNR_TIMER.set(attributes, RNR_TIMER);
      Field.QP_ATTR_IS_GLOBAL.set(attributes, 1);
      Field.QP_ATTR_PATH_PORT.set(attributes, local.port());
      Field.QP_ATTR_DGID
          .bytes(attributes)
          .putLong(path.remoteGid().high())
          .putLong(path.remoteGid().low());
      Field.QP_ATTR_SGID_INDEX.set(attributes, local.index());
      Field.QP_ATTR_HOP_LIMIT.set(attributes, HOP_LIMIT);
      ServiceClass service = ServiceClass.of(local, path.settings());
      Field.QP_ATTR_TRAFFIC_CLASS.set(attributes, service.trafficClass());
      Field.QP_ATTR_SL.set(attributes, service.serviceLevel());
      Call.IBV_MODIFY_QP.run(
          qp,
          attributes,
          C.IBV_QP_STATE
              | C.IBV_QP_AV
              | C.IBV_QP_PATH_MTU
              | C.IBV_QP_DEST_QPN
              | C.IBV_QP_RQ_PSN
              | C.IBV_QP_MAX_DEST_RD_ATOMIC
              | C.IBV_QP_MIN_RNR_TIMER);

      attributes = attributes(arena, C.IBV_QPS_RTS);
      Field.QP_ATTR_SQ_PSN.set(attributes, path.localPsn());
      Field.QP_ATTR_TIMEOUT.set(attributes, ACK_TIMEOUT);
      setSending(attributes, path.readDepth(), path.retries());
      Call.IBV_MODIFY_QP.run(
          qp,
          attributes,
          C.IBV_QP_STATE
              | C.IBV_QP_SQ_PSN
              | C.IBV_QP_TIMEOUT
              | C.IBV_QP_RETRY_CNT
              | C.IBV_QP_RNR_RETRY
              | C.IBV_QP_MAX_QP_RD_ATOMIC);
    }
  }

  static void initManaged(long qp, long id) throws CallException {
    try (Arena arena = Arena.ofConfined()) {
      long attributes = attributes(arena, C.IBV_QPS_INIT);
      Call.IBV_MODIFY_QP.run(qp, attributes, suggest(arena, id, attributes));
    }
  }

  /**
   * Connects along the path that the connection manager found. Left to itself, librdmacm would
   * retry this end's sends as the peer asks, and have the peer wait 655 ms after each missing
   * receive.
   */
  static void connectManaged(
      long qp, long id, int initiatorDepth, int responderResources, Retries retries)
      throws CallException {
    initManaged(qp, id); // again, now that the rights are known
    try (Arena arena = Arena.ofConfined()) {
      long attributes = attributes(arena, C.IBV_QPS_RTR);
      int mask = suggest(arena, id, attributes);
      Field.QP_ATTR_IRD.set(attributes, responderResources);
      Field.QP_ATTR_RNR_TIMER.set(attributes, RNR_TIMER);
      Call.IBV_MODIFY_QP.run(qp, attributes, mask);

      attributes = attributes(arena, C.IBV_QPS_RTS);
      mask = suggest(arena, id, attributes);
      setSending(attributes, initiatorDepth, retries);
      Call.IBV_MODIFY_QP.run(qp, attributes, mask);
    }
  }

  /** Stops the queue pair. A device that refuses is gone, or has stopped it already. */
  static void fail(long qp) {
    try (Arena arena = Arena.ofConfined()) {
      Call.IBV_MODIFY_QP.quick(qp, attributes(arena, C.IBV_QPS_ERR), C.IBV_QP_STATE);
    }
  }

  /** Whether the device has stopped the queue pair, as it does when the peer leaves. */
  static boolean hasFailed(long qp) {
    try (Arena arena = Arena.ofConfined()) {
      long attributes = Field.QP_ATTR.allocate(arena);
      Call.IBV_QUERY_QP.run(qp, attributes, C.IBV_QP_STATE, Field.QP_INIT.allocate(arena));
      return Field.QP_ATTR_STATE.get(attributes) > C.IBV_QPS_RTS;
    } catch (CallException gone) {
      return true;
    }
  }

  private static void setSending(long attributes, int readDepth, Retries retries) {
    Field.QP_ATTR_ORD.set(attributes, readDepth);
    Field.QP_ATTR_RETRY.set(attributes, retries.transport());
    Field.QP_ATTR_RNR_RETRY.set(attributes, retries.receiverNotReady());
  }

  /** Has the connection manager fill in the attributes for their state, and returns their mask. */
  private static int suggest(Arena arena, long id, long attributes) throws CallException {
    MemorySegment mask = arena.allocate(ValueLayout.JAVA_INT);
    Call.RDMA_INIT_QP_ATTR.run(id, attributes, mask.address());
    return mask.get(ValueLayout.JAVA_INT, 0) & KNOWN_ATTRIBUTES;
  }

  private static long attributes(Arena arena, int state) {
    long attributes = Field.QP_ATTR.allocate(arena);
    Field.QP_ATTR_STATE.set(attributes, state);
    return attributes;
  }
}
