package io.proverb.smbdirect;

import io.proverb.BufferDescriptor;
import io.proverb.plugin.Domain;
import io.proverb.plugin.MessageTransport;
import io.proverb.plugin.Placement;
import io.proverb.plugin.Task;
import io.proverb.verbs.LinkType;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.MemoryWindow;
import io.proverb.verbs.Opcode;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Direct placement. RDMA reads, writes and binds wait in one line for send-queue slots, and reads
 * also for the read depth. They spend no credits.
 *
 * <p>On a link of memory, posting is copying. So there a long transfer is cut into pieces, which
 * its caller posts one at a time.
 */
final class Transfers implements Placement {
  private final Domain domain;
  private final SendQueue queue;
  private final Counters counters;
  private final int maxTransferSize;
  private final int readDepth;
  private final int pieceBytes;
  private final Task pump;
  private final ArrayDeque<Operation> line = new ArrayDeque<>();
  private int readsOutstanding;
  private long accepted;
  private long lastWrite;
  private @Nullable IOException ended;
  private @Nullable BooleanSupplier pendingCopy;

  /** Callers that are between pieces. While there are any, only they post. */
  private int copiers;

  Transfers(
      Domain domain,
      SendQueue queue,
      Counters counters,
      int maxTransferSize,
      int readDepth,
      Task pump) {
    this.pump = pump;
    this.domain = domain;
    this.queue = queue;
    this.counters = counters;
    this.maxTransferSize = maxTransferSize;
    this.readDepth = readDepth;
    pieceBytes =
        domain.device().linkType() == LinkType.MEMORY
            ? MessageTransport.PIECE_BYTES
            : Integer.MAX_VALUE;
  }

  @Override
  public Domain domain() {
    return domain;
  }

  @Override
  public int maxTransferSize() {
    return maxTransferSize;
  }

  @Override
  public void bind(MemoryWindow window, Outcome outcome) {
    start(new Bind(window, outcome));
  }

  @Override
  public void read(
      List<BufferDescriptor> ranges, MemoryRegion target, long offset, Outcome outcome) {
    if (readDepth == 0) {
      outcome.failed(
          new IOException(
              "the peer serves no RDMA reads (its IRD is 0); have it send or write the data"));
    } else {
      start(new Copy(Opcode.READ, ranges, target, offset, outcome));
    }
  }

  @Override
  public void write(
      List<BufferDescriptor> ranges, MemoryRegion source, long offset, Outcome outcome) {
    start(new Copy(Opcode.WRITE, ranges, source, offset, outcome));
  }

  private void start(Operation operation) {
    if (ended != null || operation.unposted == 0) {
      operation.failure = ended;
      operation.report();
      return;
    }
    line.add(operation);
    accepted++;
    if (!operation.isRead()) {
      lastWrite = accepted;
    }
    if (operation instanceof Copy copy && copy.bytes > pieceBytes) {
      copiers++;
      pendingCopy = copy;
    } else {
      post();
    }
  }

  @Override
  public @Nullable BooleanSupplier pendingCopy() {
    BooleanSupplier pending = pendingCopy;
    pendingCopy = null;
    return pending;
  }

  /** The number of the newest write or bind, which a message that is sent now must not overtake. */
  long lastWrite() {
    return lastWrite;
  }

  /** Whether every operation up to this number is wholly on the send queue. */
  boolean hasPosted(long number) {
    return accepted - line.size() >= number;
  }

  boolean isIdle() {
    return line.isEmpty();
  }

  /** Posts what can go now, and returns whether anything did. */
  boolean post() {
    boolean posted = false;
    while (copiers == 0 && addNext()) {
      posted = true;
    }
    if (posted) {
      queue.flush();
    }
    return posted;
  }

  /** Adds the next request of the line to the send queue, if it can go now. */
  private boolean addNext() {
    Operation first = line.peek();
    if (first == null) {
      return false;
    }
    if (first.isRead() && readsOutstanding == readDepth) {
      counters.readDepth.begin();
      return false;
    }
    counters.readDepth.end();
    if (!queue.hasSlot()) {
      counters.slots.begin();
      return false;
    }
    first.inFlight++;
    first.postNext();
    if (--first.unposted == 0) {
      line.remove();
    }
    return true;
  }

  /** Fails what waits and all that follows. What is on the send queue ends with its flush. */
  void end(IOException cause) {
    ended = cause;
    for (Operation operation = line.poll(); operation != null; operation = line.poll()) {
      operation.unposted = 0;
      operation.failure = cause;
      if (operation.inFlight == 0) {
        operation.report();
      }
    }
  }

  /** One call of the application, which takes one work request or several. */
  private abstract static class Operation implements SendQueue.Owner {
    private final Outcome outcome;
    int unposted;
    int inFlight;
    @Nullable IOException failure;

    Operation(int requests, Outcome outcome) {
      this.unposted = requests;
      this.outcome = outcome;
    }

    abstract boolean isRead();

    abstract void postNext();

    @Override
    public void onRequestDone(@Nullable IOException requestFailure) {
      if (failure == null) {
        failure = requestFailure;
      }
      if (--inFlight == 0 && unposted == 0) {
        report();
      }
    }

    void report() {
      if (failure == null) {
        outcome.succeeded();
      } else {
        outcome.failed(failure);
      }
    }
  }

  private final class Bind extends Operation {
    private final MemoryWindow window;

    Bind(MemoryWindow window, Outcome outcome) {
      super(1, outcome);
      this.window = window;
    }

    @Override
    boolean isRead() {
      return false;
    }

    @Override
    void postNext() {
      queue.bind(window, this);
    }
  }

  private final class Copy extends Operation implements BooleanSupplier {
    private final Opcode opcode;
    private final List<BufferDescriptor> ranges;
    private final MemoryRegion local;
    private final long offset;
    private final long bytes;
    private long postedBytes;
    private int range;
    private long postedOfRange;
    private boolean blocked;

    Copy(
        Opcode opcode,
        List<BufferDescriptor> ranges,
        MemoryRegion local,
        long offset,
        Outcome outcome) {
      super(0, outcome);
      this.opcode = opcode;
      this.ranges = ranges;
      this.local = local;
      this.offset = offset;
      long sum = 0;
      for (int i = 0; i < ranges.size(); i++) {
        sum += ranges.get(i).length();
        unposted += (int) Math.ceilDiv(ranges.get(i).length(), pieceBytes);
      }
      bytes = sum;
    }

    /** Posts one piece. If completions do not make room for it at once, the pump posts the rest. */
    @Override
    public boolean getAsBoolean() {
      boolean wasBlocked = blocked;
      blocked = unposted > 0 && !addNext();
      queue.flush();
      if (blocked) {
        queue.pollSoon();
      }
      boolean more = unposted > 0 && !(blocked && wasBlocked);
      if (!more) {
        copiers--;
        pump.request();
      }
      return more;
    }

    @Override
    boolean isRead() {
      return opcode == Opcode.READ;
    }

    @Override
    void postNext() {
      BufferDescriptor remote = ranges.get(range);
      int length = (int) Math.min(remote.length() - postedOfRange, pieceBytes);
      queue.transfer(
          opcode,
          remote.address() + postedOfRange,
          remote.token(),
          local,
          offset + postedBytes,
          length,
          this);
      postedBytes += length;
      postedOfRange += length;
      if (postedOfRange == remote.length()) {
        range++;
        postedOfRange = 0;
      }
      if (isRead()) {
        readsOutstanding++;
      }
    }

    @Override
    public void onRequestDone(@Nullable IOException requestFailure) {
      if (isRead()) {
        readsOutstanding--;
      }
      super.onRequestDone(requestFailure);
    }

    @Override
    void report() {
      if (failure == null) {
        (isRead() ? counters.rdmaReadBytes : counters.rdmaWriteBytes).add(postedBytes);
      }
      super.report();
    }
  }
}
