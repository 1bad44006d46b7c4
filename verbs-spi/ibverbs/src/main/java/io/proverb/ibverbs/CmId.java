package io.proverb.ibverbs;

import io.proverb.settings.Settings;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.net.InetSocketAddress;
import java.util.function.Consumer;

/** An {@code rdma_cm_id} on a driver's channel, whose events go to one handler. */
final class CmId {
  private final IbvDriver driver;
  private final long pointer;
  private Consumer<CmEvent> handler = _ -> {};

  CmId(IbvDriver driver, long pointer) {
    this.driver = driver;
    this.pointer = pointer;
    driver.ids().put(pointer, this);
  }

  static CmId create(IbvDriver driver, Settings settings) throws CallException {
    return new CmId(driver, createNative(driver.channel(), settings));
  }

  static long createNative(long channel, Settings settings) throws CallException {
    int trafficClass = settings.get(IbverbsProvider.TRAFFIC_CLASS);
    try (Arena arena = Arena.ofConfined()) {
      long result = Memory.variable(arena);
      Call.RDMA_CREATE_ID.run(channel, result, 0, C.RDMA_PS_TCP);
      long id = Memory.pointerAt(result);
      if (trafficClass != 0) {
        try {
          long value = arena.allocateFrom(ValueLayout.JAVA_BYTE, (byte) trafficClass).address();
          Call.RDMA_SET_OPTION.run(id, C.RDMA_OPTION_ID, C.RDMA_OPTION_ID_TOS, value, 1);
        } catch (CallException e) {
          Call.RDMA_DESTROY_ID.release(id);
          throw e;
        }
      }
      return id;
    }
  }

  long pointer() {
    return pointer;
  }

  void handleWith(Consumer<CmEvent> handler) {
    this.handler = handler;
  }

  void onEvent(CmEvent event) {
    handler.accept(event);
  }

  InetSocketAddress localAddress() {
    return SocketAddresses.fromNative(Field.CM_ID_SOURCE.in(pointer));
  }

  InetSocketAddress remoteAddress() {
    return SocketAddresses.fromNative(Field.CM_ID_DESTINATION.in(pointer));
  }

  /** Leaves the id alive, for another driver. */
  void forget() {
    driver.ids().remove(pointer);
  }

  void destroy() {
    forget();
    Call.RDMA_DESTROY_ID.release(pointer);
  }
}
