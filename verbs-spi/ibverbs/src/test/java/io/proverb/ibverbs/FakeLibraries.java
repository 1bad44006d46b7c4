package io.proverb.ibverbs;

import io.proverb.linux.Native;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * Stands in for libibverbs and librdmacm, with one device. A function that a test has not defined
 * returns 0. Nothing moves data: a test reports events and completions itself.
 */
@SuppressWarnings("restricted")
final class FakeLibraries implements AutoCloseable {
  static final int INFINIBAND = 1;
  static final int ETHERNET = C.IBV_LINK_LAYER_ETHERNET;
  private static final int ARGUMENTS = 6;
  private static final int STRUCT_BYTES = 512;
  private static final int EFD_SEMAPHORE = 1;
  private static final Map<String, MemorySegment> STUBS = new HashMap<>();
  private static FakeLibraries current;

  /** A function's behaviour, given its arguments. */
  interface Function {
    long call(long[] arguments);
  }

  final long context;
  final long attributes;

  /** The link layer of each port. */
  List<Integer> ports = List.of(ETHERNET);

  /** The port that the connection manager chooses. */
  int resolvedPort = 1;

  /** The latest {@code rdma_cm_id}. */
  long id;

  private final Arena arena = Arena.ofConfined();
  private final Map<String, Function> functions = new HashMap<>();
  private final Map<String, Integer> calls = new HashMap<>();
  private final Queue<Long> events = new ArrayDeque<>();
  private final Queue<LongConsumer> completions = new ArrayDeque<>();
  private final int eventDescriptor;
  private final int quietDescriptor;
  private int keys;

  FakeLibraries(int transport, int vendor) throws VerbsException {
    current = this;
    Native.link("io.proverb.ibverbs", Linker.nativeLinker()::downcallHandle);
    Call.findIn(name -> name.matches("(ibv|rdma)_.*") ? Optional.of(stub(name)) : Optional.empty());
    eventDescriptor = (int) Native.call(Native.function("eventfd"), 0, EFD_SEMAPHORE).value();
    quietDescriptor = (int) Native.call(Native.function("eventfd"), 0, 0).value();
    long device = struct(Field.DEVICE_TRANSPORT, transport);
    Memory.ALL.setString(Field.DEVICE_NAME.in(device), "fake_0");
    context = struct(Field.CONTEXT_DEVICE, device);
    Field.CONTEXT_ASYNC_FD.set(context, quietDescriptor);
    attributes = struct(Field.DEVICE_ATTR_VENDOR, vendor);
    Field.DEVICE_ATTR_MAX_QP_WR.set(attributes, 1024);
    Field.DEVICE_ATTR_MAX_CQE.set(attributes, 1024);
    Field.DEVICE_ATTR_MAX_SGE.set(attributes, 4);
    Field.DEVICE_ATTR_MAX_IRD.set(attributes, 32);
    Field.DEVICE_ATTR_MAX_ORD.set(attributes, 32);
    defineVerbs();
    defineConnectionManager();
  }

  private void defineVerbs() {
    for (Field entry :
        List.of(
            Field.CONTEXT_ALLOC_MW,
            Field.CONTEXT_DEALLOC_MW,
            Field.CONTEXT_POLL_CQ,
            Field.CONTEXT_NOTIFY_CQ,
            Field.CONTEXT_POST_SEND,
            Field.CONTEXT_POST_RECV)) {
      entry.set(context, stub(entry.member().replace("ops.", "ibv_")).address());
    }
    doing(
        "ibv_query_device",
        a -> {
          Field.DEVICE_ATTR_PORTS.set(attributes, ports.size());
          MemorySegment.copy(Memory.ALL, attributes, Memory.ALL, a[1], Field.DEVICE_ATTR.size());
        });
    doing(
        "ibv_query_port",
        a -> {
          Field.PORT_ATTR_STATE.set(a[2], C.IBV_PORT_ACTIVE);
          Field.PORT_ATTR_MTU.set(a[2], C.IBV_MTU_256);
          Field.PORT_ATTR_LINK_LAYER.set(a[2], ports.get((int) a[1] - 1));
        });
    doing("ibv_query_qp", a -> Field.QP_ATTR_STATE.set(a[1], C.IBV_QPS_RTS));
    define("ibv_alloc_pd", _ -> struct());
    define("ibv_reg_mr", _ -> struct(Field.MR_RKEY, ++keys << 8));
    define("ibv_alloc_mw", _ -> struct(Field.MW_RKEY, ++keys << 8));
    define("ibv_create_comp_channel", _ -> struct(Field.COMP_CHANNEL_FD, quietDescriptor));
    define("ibv_create_cq", a -> struct(Field.CQ_CAPACITY, a[1]));
    define("ibv_create_qp", _ -> struct());
    define(
        "ibv_poll_cq",
        a -> {
          if (completions.isEmpty()) {
            return 0;
          }
          Memory.ALL.asSlice(a[2], Field.WC.size()).fill((byte) 0);
          completions.remove().accept(a[2]);
          return 1;
        });
  }

  private void defineConnectionManager() {
    define("rdma_get_devices", _ -> pointerTo(struct(), context));
    define("rdma_create_event_channel", _ -> struct(Field.CM_CHANNEL_FD, eventDescriptor));
    doing("rdma_create_id", a -> pointerTo(a[1], newId()));
    doing("rdma_resolve_addr", a -> report(C.RDMA_CM_EVENT_ADDR_RESOLVED, a[0], 0, 0));
    doing("rdma_resolve_route", a -> report(C.RDMA_CM_EVENT_ROUTE_RESOLVED, a[0], 0, 0));
    define(
        "rdma_get_cm_event",
        a -> {
          if (events.isEmpty()) {
            return -1;
          }
          Native.call(Native.function("eventfd_read"), eventDescriptor, struct());
          pointerTo(a[1], events.remove());
          return 0;
        });
  }

  long newId() {
    id = struct(Field.CM_ID_VERBS, context);
    Field.CM_ID_PORT.set(id, resolvedPort);
    return id;
  }

  /** Queues an event of the connection manager, with the depths as the kernel would give them. */
  long report(int type, long subject, int initiatorDepth, int responderResources) {
    long event = struct(Field.CM_EVENT_TYPE, type);
    Field.CM_EVENT_ID.set(event, subject);
    Field.CONN_INITIATOR.set(Field.CM_EVENT_CONN.in(event), initiatorDepth);
    Field.CONN_RESPONDER.set(Field.CM_EVENT_CONN.in(event), responderResources);
    events.add(event);
    Native.call(Native.function("eventfd_write"), eventDescriptor, 1);
    return event;
  }

  /** Queues a completion, which {@code filler} writes into a zeroed {@code ibv_wc}. */
  void complete(LongConsumer filler) {
    completions.add(filler);
  }

  void define(String name, Function function) {
    functions.put(name, function);
  }

  /** Defines a function that succeeds. */
  void doing(String name, Consumer<long[]> effect) {
    define(
        name,
        arguments -> {
          effect.accept(arguments);
          return 0;
        });
  }

  int calls(String name) {
    return calls.getOrDefault(name, 0);
  }

  long struct() {
    return arena.allocate(STRUCT_BYTES, Long.BYTES).address();
  }

  long struct(Field member, long value) {
    long struct = struct();
    member.set(struct, value);
    return struct;
  }

  private static long pointerTo(long variable, long target) {
    Memory.ALL.set(ValueLayout.JAVA_LONG, variable, target);
    return variable;
  }

  private static MemorySegment stub(String name) {
    return STUBS.computeIfAbsent(name, FakeLibraries::newStub);
  }

  private static MemorySegment newStub(String name) {
    MemoryLayout[] longs = new MemoryLayout[ARGUMENTS];
    Arrays.fill(longs, ValueLayout.JAVA_LONG);
    try {
      MethodHandle target =
          MethodHandles.lookup()
              .findStatic(
                  FakeLibraries.class,
                  "dispatch",
                  MethodType.methodType(long.class, String.class, long[].class))
              .bindTo(name)
              .asCollector(long[].class, ARGUMENTS);
      return Linker.nativeLinker()
          .upcallStub(target, FunctionDescriptor.of(ValueLayout.JAVA_LONG, longs), Arena.global());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(name, e);
    }
  }

  static long dispatch(String name, long[] arguments) {
    current.calls.merge(name, 1, Integer::sum);
    return current.functions.getOrDefault(name, _ -> 0).call(arguments);
  }

  @Override
  public void close() {
    Native.call(Native.function("close"), eventDescriptor);
    Native.call(Native.function("close"), quietDescriptor);
    arena.close();
  }
}
