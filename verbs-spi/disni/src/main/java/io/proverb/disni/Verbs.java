package io.proverb.disni;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import com.ibm.disni.verbs.IbvQP;
import io.proverb.linux.Errno;
import io.proverb.linux.Memlock;
import io.proverb.linux.Native;
import io.proverb.verbs.DeviceLimits;
import io.proverb.verbs.QueueCapacity;
import io.proverb.verbs.Reactor;
import io.proverb.verbs.ScatterList;
import io.proverb.verbs.VerbsException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.function.BooleanSupplier;

/**
 * The little of rdma-core that DiSNI does not reach: a device's limits, a queue pair of fewer than
 * four pieces, and the descriptors to wait on. DiSNI's handles are the libraries' own pointers.
 */
@SuppressWarnings("restricted")
final class Verbs {
  private static final int DEVICE_ATTR_BYTES = 232;
  private static final int VENDOR_ID = 96;
  private static final int MAX_QP_WR = 112;
  private static final int MAX_SGE = 120;
  private static final int MAX_CQE = 132;
  private static final int MAX_QP_RD_ATOM = 144;
  private static final int QP_INIT_ATTR_BYTES = 64;
  private static final int SEND_CQ = 8;
  private static final int RECV_CQ = 16;
  private static final int MAX_SEND_WR = 32;
  private static final int MAX_RECV_WR = 36;
  private static final int MAX_SEND_SGE = 40;
  private static final int MAX_RECV_SGE = 44;
  private static final int QP_TYPE = 52;
  private static final int CM_ID_QP = 24;
  private static final int CM_ID_PORT = 348;
  private static final int COMP_CHANNEL_FD = 8;
  private static final int MESSAGE_BYTES = 1 << 30;

  private final MemorySegment all;
  private final MemorySegment queryDevice;
  private final MemorySegment createQueuePair;

  /** What a device says of itself. */
  record Attributes(int vendor, DeviceLimits limits) {}

  /** libdisni must have been loaded, and with it the libraries. */
  Verbs() throws VerbsException {
    Native.link("disni,io.proverb.disni", Linker.nativeLinker()::downcallHandle);
    all = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);
    SymbolLookup symbols = SymbolLookup.libraryLookup("librdmacm.so.1", Arena.global());
    queryDevice = symbols.findOrThrow("ibv_query_device");
    createQueuePair = symbols.findOrThrow("rdma_create_qp");
  }

  Attributes query(long context) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment attributes = arena.allocate(DEVICE_ATTR_BYTES, Long.BYTES);
      int error = (int) Native.call(queryDevice, context, attributes.address()).value();
      if (error != 0) {
        throw new IOException("ibv_query_device: " + Errno.text(Math.abs(error)));
      }
      int reads = attributes.get(JAVA_INT, MAX_QP_RD_ATOM);
      return new Attributes(
          attributes.get(JAVA_INT, VENDOR_ID),
          new DeviceLimits(
              attributes.get(JAVA_INT, MAX_QP_WR),
              attributes.get(JAVA_INT, MAX_CQE) - 1, // one entry is kept to show an overflow
              Math.min(attributes.get(JAVA_INT, MAX_SGE), ScatterList.MAX_ENTRIES),
              0,
              reads,
              reads,
              MESSAGE_BYTES,
              Memlock.limit()));
    }
  }

  /**
   * Makes the queue pair of an id. DiSNI would ask for four pieces, which not all devices allow.
   */
  long createQueuePair(long id, long pd, long cq, QueueCapacity capacity) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment attributes = arena.allocate(QP_INIT_ATTR_BYTES, Long.BYTES);
      attributes.set(JAVA_LONG, SEND_CQ, cq);
      attributes.set(JAVA_LONG, RECV_CQ, cq);
      attributes.set(JAVA_INT, MAX_SEND_WR, capacity.sendDepth());
      attributes.set(JAVA_INT, MAX_RECV_WR, capacity.receiveDepth());
      attributes.set(JAVA_INT, MAX_SEND_SGE, capacity.scatterEntries());
      attributes.set(JAVA_INT, MAX_RECV_SGE, capacity.scatterEntries());
      attributes.set(JAVA_INT, QP_TYPE, IbvQP.IBV_QPT_RC);
      Native.Result result = Native.call(createQueuePair, id, pd, attributes.address());
      if ((int) result.value() != 0) {
        throw new IOException("rdma_create_qp: " + Errno.text(result.errno()));
      }
      return all.get(JAVA_LONG, id + CM_ID_QP);
    }
  }

  int portOf(long id) {
    return Byte.toUnsignedInt(all.get(JAVA_BYTE, id + CM_ID_PORT));
  }

  ChannelWatch watchEvents(Reactor reactor, long channel, BooleanSupplier read)
      throws VerbsException {
    return new ChannelWatch(reactor, all.get(JAVA_INT, channel), true, read);
  }

  ChannelWatch watchCompletions(Reactor reactor, long channel, BooleanSupplier read)
      throws VerbsException {
    return new ChannelWatch(reactor, all.get(JAVA_INT, channel + COMP_CHANNEL_FD), false, read);
  }
}
