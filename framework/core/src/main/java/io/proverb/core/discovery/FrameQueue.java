package io.proverb.core.discovery;

import io.proverb.core.status.Printable;
import io.proverb.plugin.Domain;
import io.proverb.plugin.QueueHandler;
import io.proverb.plugin.Scope;
import io.proverb.plugin.WorkQueue;
import io.proverb.verbs.Access;
import io.proverb.verbs.Completion;
import io.proverb.verbs.CompletionStatus;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.ConnectRequest;
import io.proverb.verbs.ConnectionId;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.QueueCapacity;
import io.proverb.verbs.ReceiveRequest;
import io.proverb.verbs.Rendezvous;
import io.proverb.verbs.Retries;
import io.proverb.verbs.Route;
import io.proverb.verbs.SendRequest;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Short frames in order over a managed connection, none of which finds the peer without a receive.
 * Each end may send {@link #WINDOW} frames ahead, and an empty send grants it half as many again.
 */
final class FrameQueue implements QueueHandler {
  static final int MAX_FRAME = Rendezvous.MAX_MESSAGE + 8;
  private static final int WINDOW = 12;
  private static final int GRANT = WINDOW / 2;

  /** Beside a full window, at most two grants are on their way. */
  private static final int SLOTS = WINDOW + 2;

  private static final int SEND_TAG = SLOTS;
  private static final int MAX_WAITING = 1 << 16;

  /** Hears from the queue. */
  interface Listener {
    void onEstablished();

    void onFrame(ByteBuffer frame);

    void onEnded(String cause);
  }

  private final Listener listener;
  private final MemoryRegion region;
  private final WorkQueue queue;
  private final Queue<ByteBuffer> waiting = new ArrayDeque<>();
  private int credits = WINDOW;
  private int ungranted;
  private long posted;
  private long completed;

  /** Makes the connection's queue, and connects or accepts. */
  FrameQueue(Scope scope, ConnectionId connection, Listener listener) throws VerbsException {
    this.listener = listener;
    Domain domain = scope.openDomain(connection.device());
    region = domain.allocate(2L * SLOTS * MAX_FRAME, Access.LOCAL);
    queue = domain.createQueue(connection, new QueueCapacity(SLOTS, SLOTS, 1, 0), this);
    if (Math.min(queue.capacity().sendDepth(), queue.capacity().receiveDepth()) < SLOTS) {
      throw new VerbsException(
          VerbsException.Reason.UNSUPPORTED,
          "the device's queues hold fewer than " + SLOTS + " requests");
    }
    for (int slot = 0; slot < SLOTS; slot++) {
      postReceive(slot);
    }
    var parameters = new ConnectParameters(1, 1, Retries.NO_RNR);
    if (connection instanceof Route route) {
      route.connect(parameters);
    } else {
      ((ConnectRequest) connection).accept(parameters);
    }
  }

  private void postReceive(int slot) {
    queue.post(
        new ReceiveRequest()
            .receive(queue.requestId(slot))
            .add(region, (long) slot * MAX_FRAME, MAX_FRAME));
  }

  void send(ByteBuffer frame) {
    waiting.add(frame);
    flush();
  }

  private void flush() {
    while (posted - completed < SLOTS
        && (ungranted >= GRANT || (credits > 0 && !waiting.isEmpty()))) {
      long offset = (SLOTS + posted++ % SLOTS) * MAX_FRAME;
      SendRequest request = new SendRequest().send(queue.requestId(SEND_TAG)).signalled();
      if (ungranted >= GRANT) {
        ungranted -= GRANT;
      } else {
        credits--;
        MemorySegment frame = MemorySegment.ofBuffer(waiting.remove());
        MemorySegment.copy(frame, 0, region.memory(), offset, frame.byteSize());
        request.add(region, offset, (int) frame.byteSize());
      }
      queue.post(request);
    }
  }

  @Override
  public void onEstablished(ConnectParameters peer) {
    listener.onEstablished();
  }

  @Override
  public void onCompletion(int tag, Completion completion) {
    if (!completion.succeeded()) {
      if (completion.status() != CompletionStatus.FLUSHED) { // A flush's cause comes with onEnded.
        listener.onEnded(completion.status().description());
      }
    } else if (tag == SEND_TAG) {
      completed++;
      flush();
    } else if (waiting.size() > MAX_WAITING) {
      listener.onEnded("the peer takes no answers");
    } else {
      onReceive(tag, completion.length());
    }
  }

  private void onReceive(int slot, int length) {
    byte[] frame =
        region.memory().asSlice((long) slot * MAX_FRAME, length).toArray(ValueLayout.JAVA_BYTE);
    postReceive(slot);
    if (length == 0) {
      credits = Math.min(WINDOW, credits + GRANT);
      flush();
    } else {
      ungranted++;
      flush();
      listener.onFrame(ByteBuffer.wrap(frame));
    }
  }

  @Override
  public void onEnded(VerbsException cause) {
    listener.onEnded(Printable.message(cause));
  }
}
