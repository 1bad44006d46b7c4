package io.proverb.disni;

import com.ibm.disni.verbs.RdmaCm;
import com.ibm.disni.verbs.RdmaCmEvent.EventType;
import com.ibm.disni.verbs.impl.NativeDispatcher;
import io.proverb.verbs.Reactor;
import io.proverb.verbs.VerbsException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An event channel and its ids. */
final class ConnectionManager {
  private static final List<EventType> TYPES = List.of(EventType.values());

  /** Hears the events of one id. */
  interface Handler {
    /** {@code id} is a new one for a connection request. */
    void onEvent(EventType type, long id);
  }

  private final NativeDispatcher jni;
  private final long channel;
  private final ChannelWatch watch;
  private final Map<Long, Handler> handlers = new HashMap<>();
  private final MemorySegment eventIds;
  private final SocketAddressBuffer address;

  ConnectionManager(NativeDispatcher jni, Verbs verbs, Reactor reactor, Arena arena)
      throws IOException {
    this.jni = jni;
    eventIds = arena.allocate(ValueLayout.JAVA_LONG, 2);
    address = new SocketAddressBuffer(arena);
    channel = jni._createEventChannel();
    try {
      watch = verbs.watchEvents(reactor, channel, this::readEvent);
    } catch (VerbsException e) {
      jni._destroyEventChannel(channel);
      throw e;
    }
  }

  /** Makes an id that is bound to an address. */
  long bind(InetSocketAddress local) throws IOException {
    long pointer = address.put(local);
    long id = jni._createId(channel, RdmaCm.RDMA_PS_TCP);
    try {
      jni._bindAddr(id, pointer);
      return id;
    } catch (IOException e) {
      destroy(id);
      throw e;
    }
  }

  /** Makes an id that has begun to resolve an address. */
  long resolve(InetSocketAddress remote, int timeoutMs) throws IOException {
    long pointer = address.put(remote);
    long id = jni._createId(channel, RdmaCm.RDMA_PS_TCP);
    try {
      jni._resolveAddr(id, 0, pointer, timeoutMs);
      return id;
    } catch (IOException e) {
      destroy(id);
      throw e;
    }
  }

  InetSocketAddress localAddress(long id) {
    jni._getSrcAddr(id, address.pointer());
    return address.get();
  }

  InetSocketAddress remoteAddress(long id) {
    jni._getDstAddr(id, address.pointer());
    return address.get();
  }

  void handle(long id, Handler handler) {
    handlers.put(id, handler);
  }

  private boolean readEvent() {
    int code = jni._getCmEvent(channel, eventIds.address(), eventIds.address() + Long.BYTES, 0);
    if (code < 0 || code >= TYPES.size()) {
      return code >= 0;
    }
    long listener = eventIds.getAtIndex(ValueLayout.JAVA_LONG, 0);
    long id = eventIds.getAtIndex(ValueLayout.JAVA_LONG, 1);
    EventType type = TYPES.get(code);
    Handler handler = handlers.get(type == EventType.RDMA_CM_EVENT_CONNECT_REQUEST ? listener : id);
    if (handler != null) {
      handler.onEvent(type, id);
    }
    return true;
  }

  /** Also the only way to refuse a request. */
  void destroy(long id) {
    handlers.remove(id);
    jni._destroyCmId(id);
  }

  void close() {
    watch.close();
    jni._destroyEventChannel(channel);
  }
}
