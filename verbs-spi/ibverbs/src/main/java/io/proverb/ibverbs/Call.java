package io.proverb.ibverbs;

import io.proverb.linux.Native;
import io.proverb.linux.NativeChannel;
import io.proverb.verbs.Reactor;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The exported C functions. Each has the name of its constant, in lower case. */
enum Call {
  IBV_QUERY_DEVICE,
  IBV_QUERY_PORT,
  IBV_QUERY_GID_TABLE,
  IBV_GET_ASYNC_EVENT,
  IBV_ACK_ASYNC_EVENT,
  IBV_ALLOC_PD,
  IBV_DEALLOC_PD,
  IBV_REG_MR,
  IBV_DEREG_MR,
  IBV_CREATE_COMP_CHANNEL,
  IBV_DESTROY_COMP_CHANNEL,
  IBV_CREATE_CQ,
  IBV_DESTROY_CQ,
  IBV_GET_CQ_EVENT,
  IBV_ACK_CQ_EVENTS,
  IBV_CREATE_QP,
  IBV_MODIFY_QP,
  IBV_QUERY_QP,
  IBV_DESTROY_QP,
  RDMA_GET_DEVICES,
  RDMA_FREE_DEVICES,
  RDMA_CREATE_EVENT_CHANNEL,
  RDMA_DESTROY_EVENT_CHANNEL,
  RDMA_GET_CM_EVENT,
  RDMA_ACK_CM_EVENT,
  RDMA_CREATE_ID,
  RDMA_DESTROY_ID,
  RDMA_MIGRATE_ID,
  RDMA_SET_OPTION,
  RDMA_BIND_ADDR,
  RDMA_LISTEN,
  RDMA_RESOLVE_ADDR,
  RDMA_RESOLVE_ROUTE,
  RDMA_INIT_QP_ATTR,
  RDMA_CONNECT,
  RDMA_ESTABLISH,
  RDMA_ACCEPT,
  RDMA_REJECT,
  RDMA_NOTIFY,
  RDMA_DISCONNECT,
  MMAP,
  MUNMAP,
  MADVISE,
  FCNTL;

  private static final Logger LOG = LoggerFactory.getLogger(Call.class);
  private static final Map<Call, MemorySegment> ADDRESSES = new EnumMap<>(Call.class);
  private static boolean linked;

  /** Loads the libraries, for good, and finds every function. */
  @SuppressWarnings("restricted")
  static synchronized void link() throws VerbsException {
    if (!linked) {
      Native.link("io.proverb.ibverbs", Linker.nativeLinker()::downcallHandle);
      findIn(libraries());
      linked = true;
    }
  }

  static SymbolLookup libraries() throws VerbsException {
    return library(
            "libibverbs.so.1", "libibverbs1 and ibverbs-providers (Debian) or libibverbs (Red Hat)")
        .or(library("librdmacm.so.1", "librdmacm1 (Debian) or librdmacm (Red Hat)"));
  }

  static void findIn(SymbolLookup libraries) throws VerbsException {
    SymbolLookup symbols = libraries.or(Linker.nativeLinker().defaultLookup());
    for (Call call : values()) {
      ADDRESSES.put(
          call,
          symbols
              .find(call.symbol())
              .or(() -> symbols.find("_" + call.symbol())) // behind an inline wrapper
              .orElseThrow(
                  () ->
                      Diagnosis.unavailable(
                          "the RDMA libraries lack "
                              + call.symbol()
                              + "; install rdma-core 32 or newer")));
    }
  }

  @SuppressWarnings("restricted")
  static SymbolLookup library(String file, String packages) throws VerbsException {
    try {
      return SymbolLookup.libraryLookup(file, Arena.global());
    } catch (IllegalArgumentException e) {
      String path = Objects.requireNonNullElse(System.getenv("LD_LIBRARY_PATH"), "");
      throw Diagnosis.unavailable(
          "%s is not in %s/lib, /usr/lib or the folders that 'ldconfig -v' lists; install %s"
              .formatted(file, path.isEmpty() ? "" : path.replace(":", ", ") + ", ", packages));
    }
  }

  private String symbol() {
    return name().toLowerCase(Locale.ROOT);
  }

  MemorySegment address() {
    return Objects.requireNonNull(ADDRESSES.get(this));
  }

  /** Calls a function whose {@code int} result needs no explaining, and allocates nothing. */
  int quick(long a, long b, long c) {
    return quick(address(), a, b, c);
  }

  /** The same for a function from a context's table. */
  static int quick(MemorySegment function, long a, long b, long c) {
    return (int) Native.quick(function, a, b, c, 0, 0, 0, 0);
  }

  /** Calls a function that returns a pointer, which is null on failure. */
  long create(long... arguments) throws CallException {
    Native.Result result = Native.call(address(), arguments);
    if (result.value() == 0 || result.value() == -1) { // -1 is mmap's way
      throw new CallException(symbol(), result.errno());
    }
    return result.value();
  }

  /** Calls a function that returns a count or descriptor, or else a negative number. */
  int count(long... arguments) throws CallException {
    Native.Result result = Native.call(address(), arguments);
    int value = (int) result.value();
    if (value < 0) {
      throw new CallException(symbol(), value == -1 ? result.errno() : -value);
    }
    return value;
  }

  /** Calls a function that returns 0, or else an error number or -1. */
  void run(long... arguments) throws CallException {
    int value = count(arguments);
    if (value != 0) {
      throw new CallException(symbol(), value);
    }
  }

  /** Releases an object. A failure, as after the device's removal, leaves nothing else to do. */
  void release(long object) {
    try {
      run(object);
    } catch (CallException e) {
      LOG.warn("could not release an RDMA resource: {}", e.getMessage());
    }
  }

  /**
   * Runs {@code onReadable} in the reactor whenever a library's descriptor has an event.
   *
   * @param arrivals whether new connections come that way
   */
  static NativeChannel watch(Reactor reactor, int descriptor, boolean arrivals, Runnable onReadable)
      throws VerbsException {
    FCNTL.quick(descriptor, C.F_SETFL, C.O_NONBLOCK);
    NativeChannel channel = NativeChannel.open(reactor, descriptor);
    try {
      if (arrivals) {
        channel.watchArrivals(onReadable);
      } else {
        channel.watch(onReadable);
      }
      return channel;
    } catch (VerbsException e) {
      channel.close();
      throw e;
    }
  }
}
