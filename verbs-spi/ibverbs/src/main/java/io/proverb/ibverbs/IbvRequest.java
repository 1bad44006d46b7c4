package io.proverb.ibverbs;

import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.ConnectRequest;
import io.proverb.verbs.Driver;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The end that accepts. */
final class IbvRequest extends Connection implements ConnectRequest {
  private static final Logger LOG = LoggerFactory.getLogger(IbvRequest.class);
  private static final int REPLY_PRIVATE_BYTES = 196;
  private static final int REJECT_PRIVATE_BYTES = 148;

  private final ConnectParameters offer;
  private String refusal = "";
  private boolean moved;

  private IbvRequest(IbvDevice device, CmId id, ConnectParameters offer) {
    super(device, id);
    this.offer = device.quirks().readDepths().ofRequest(offer, device.limits());
  }

  /** Hands an id on the driver's channel to {@code receiver}, as a request. */
  static void deliver(
      IbvDriver driver, long pointer, ConnectParameters offer, Consumer<ConnectRequest> receiver) {
    CmId id = new CmId(driver, pointer);
    try {
      receiver.accept(new IbvRequest(driver.deviceOf(pointer), id, offer));
    } catch (CallException e) {
      LOG.warn("refused a connection: {}", e.getMessage());
      id.destroy();
    }
  }

  @Override
  public ConnectParameters offer() {
    return offer;
  }

  @Override
  public void accept(ConnectParameters parameters) throws VerbsException {
    ConnectParameters own = limit(parameters, offer.responderResources());
    start(
        own,
        REPLY_PRIVATE_BYTES,
        (queuePair, reply) -> {
          Transitions.connectManaged(
              queuePair.qp(),
              id.pointer(),
              own.initiatorDepth(),
              own.responderResources(),
              own.retries());
          Call.RDMA_ACCEPT.run(id.pointer(), reply);
        });
  }

  @Override
  ConnectParameters complete(IbvQueuePair queuePair, CmEvent event) {
    return offer;
  }

  @Override
  VerbsException rejection(CmEvent event) {
    return failure(
        VerbsException.Reason.DISCONNECTED,
        "gave up before the connection was made (" + event.cause() + ")");
  }

  @Override
  VerbsException abandonedBy(CallException failure) {
    return failure(
        VerbsException.Reason.DISCONNECTED,
        "could not be accepted, most likely because it gave up (" + failure.getMessage() + ")");
  }

  @Override
  public void reject(String reason) {
    checkOpen();
    if (isStarted()) {
      throw new IllegalStateException("the request has already been accepted");
    }
    refusal = reason;
    close();
  }

  /** The id waits on a channel of its own, since either driver may close while it is on its way. */
  @Override
  public boolean moveTo(Driver target, Consumer<ConnectRequest> onMoved) {
    checkOpen();
    if (!(target instanceof IbvDriver driver) || hasQueuePair() || hasEnded()) {
      return false;
    }
    long pointer = id.pointer();
    long transit;
    try {
      transit = Call.RDMA_CREATE_EVENT_CHANNEL.create();
    } catch (CallException outOfDescriptors) {
      return false;
    }
    if (Call.RDMA_MIGRATE_ID.quick(pointer, transit, 0) != 0) {
      Call.RDMA_DESTROY_EVENT_CHANNEL.quick(transit, 0, 0);
      return false;
    }
    moved = true;
    close();
    driver.reactor().execute(() -> arrive(driver, pointer, transit, onMoved));
    return true;
  }

  private void arrive(
      IbvDriver driver, long pointer, long transit, Consumer<ConnectRequest> onMoved) {
    boolean arrived =
        !driver.isClosed() && Call.RDMA_MIGRATE_ID.quick(pointer, driver.channel(), 0) == 0;
    if (!arrived) {
      Call.RDMA_DESTROY_ID.release(pointer);
    }
    Call.RDMA_DESTROY_EVENT_CHANNEL.quick(transit, 0, 0);
    if (arrived) {
      deliver(driver, pointer, offer, onMoved);
    }
  }

  @Override
  void release() {
    if (moved) {
      id.forget();
      return;
    }
    if (!isStarted()) {
      try (Arena arena = Arena.ofConfined()) {
        MemorySegment text = arena.allocateFrom(refusal);
        Call.RDMA_REJECT.quick(
            id.pointer(),
            text.address(),
            Math.min(text.byteSize() - 1, privateBytes(REJECT_PRIVATE_BYTES)));
      }
    }
    super.release();
  }
}
