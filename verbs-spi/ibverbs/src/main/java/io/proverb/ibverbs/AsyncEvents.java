package io.proverb.ibverbs;

import io.proverb.linux.NativeChannel;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * The asynchronous events of one device. librdmacm opens a device once for the whole process, so
 * whichever driver reads one passes it to all.
 */
final class AsyncEvents {
  private static final List<AsyncEvents> OPEN = new CopyOnWriteArrayList<>();

  private final IbvDevice device;
  private final NativeChannel channel;

  AsyncEvents(IbvDevice device) throws VerbsException {
    this.device = device;
    channel =
        Call.watch(
            device.driver().reactor(),
            Field.CONTEXT_ASYNC_FD.getInt(device.context()),
            false,
            this::read);
    OPEN.add(this);
  }

  void close() {
    OPEN.remove(this);
    channel.close();
  }

  private void read() {
    try (Arena arena = Arena.ofConfined()) {
      long event = Field.ASYNC_EVENT.allocate(arena);
      Call.IBV_GET_ASYNC_EVENT.run(device.context(), event);
      int type = Field.ASYNC_EVENT_TYPE.getInt(event);
      long subject = subject(type, event);
      Call.IBV_ACK_ASYNC_EVENT.quick(event, 0, 0);
      for (AsyncEvents each : OPEN) {
        IbvDevice hearer = each.device;
        if (hearer.context() == device.context()) {
          hearer.driver().reactor().execute(() -> hearer.onAsyncEvent(type, subject));
        }
      }
    } catch (CallException e) {
      if (!e.meansNoEvent()) {
        channel.close(); // a removed device's descriptors are ready for ever
      }
    }
  }

  /**
   * A port's number or a queue's serial number: once the event is acknowledged, the queue may go.
   */
  private static long subject(int type, long event) {
    return switch (type) {
      case C.IBV_EVENT_CQ_ERR -> Field.CQ_CONTEXT.get(Field.ASYNC_EVENT_OBJECT.get(event));
      case C.IBV_EVENT_QP_FATAL,
          C.IBV_EVENT_QP_REQ_ERR,
          C.IBV_EVENT_QP_ACCESS_ERR,
          C.IBV_EVENT_COMM_EST ->
          Field.QP_CONTEXT.get(Field.ASYNC_EVENT_OBJECT.get(event));
      default -> Field.ASYNC_EVENT_PORT.get(event);
    };
  }
}
