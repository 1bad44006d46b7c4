package io.proverb.smbj;

import static com.hierynomus.mssmb2.SMB2MessageCommandCode.SMB2_READ;
import static com.hierynomus.mssmb2.SMB2MessageCommandCode.SMB2_WRITE;

import com.hierynomus.mssmb2.SMB2MessageCommandCode;
import com.hierynomus.protocol.transport.TransportException;
import com.hierynomus.smbj.share.File;
import io.proverb.DirectBuffer;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One bulk transfer: keeps several requests in flight, and finishes them in file order. */
final class Pipeline implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Pipeline.class);

  /** The local side of a transfer. */
  interface Local {
    /**
     * Consumes all that remains of a buffer that was read, or fills one as far as there is data.
     */
    void exchange(ByteBuffer buffer) throws IOException;
  }

  private final File file;
  private final @Nullable Link link;
  private final int requestSize;
  private final ArrayDeque<Slot> free = new ArrayDeque<>();
  private final ArrayDeque<Slot> inFlight = new ArrayDeque<>();
  private final List<DirectBuffer> borrowed = new ArrayList<>();
  private int slotsToMake;
  private boolean shortOfCredits;

  /** A transfer that goes by RDMA over {@code link}, or inline if that is null. */
  Pipeline(File file, @Nullable Link link, int requestSize, int depth) {
    this.file = file;
    this.link = link;
    this.requestSize = requestSize;
    slotsToMake = depth;
  }

  /** Reads {@code count} bytes, or up to the end of the file, and returns how many there were. */
  long read(long fileOffset, long count, Local sink) throws IOException {
    long delivered = 0;
    long asked = 0;
    // Reading ahead starts after a full response, so a small file costs one buffer.
    boolean readAhead = false;
    while (delivered < count) {
      while (asked < count && (readAhead || inFlight.isEmpty()) && mayStartAnother()) {
        Slot slot = takeSlot(fileOffset + asked);
        slot.data.limit((int) Math.min(slot.data.capacity(), count - asked));
        asked += start(slot, SMB2_READ);
      }
      Slot slot = inFlight.getFirst();
      readAhead = slot.finish();
      free.push(inFlight.removeFirst());
      int length = slot.data.position();
      if (length == 0) {
        break;
      }
      exchange(sink, slot.data.flip());
      delivered += length;
      if (!readAhead) {
        // Later requests would leave a gap.
        drain();
        asked = delivered;
      }
    }
    return delivered;
  }

  /** Writes all that the source has, and returns how many bytes that was. */
  long write(long fileOffset, Local source) throws IOException {
    long taken = 0;
    boolean more = true;
    while (more || !inFlight.isEmpty()) {
      if (more && mayStartAnother()) {
        Slot slot = takeSlot(fileOffset + taken);
        exchange(source, slot.data);
        more = !slot.data.hasRemaining();
        taken += slot.data.position();
        if (slot.data.flip().hasRemaining()) {
          start(slot, SMB2_WRITE);
        } else {
          free.push(inFlight.removeLast());
        }
      } else {
        Slot slot = inFlight.getFirst();
        slot.finish();
        if (slot.data.hasRemaining()) {
          start(slot, SMB2_WRITE);
        } else {
          free.push(inFlight.removeFirst());
        }
      }
    }
    return taken;
  }

  /** Registered memory goes with its connection, so a copy that overlapped the close is void. */
  private void exchange(Local local, ByteBuffer buffer) throws IOException {
    try {
      local.exchange(buffer);
    } catch (IllegalStateException e) {
      checkConnected();
      throw e;
    }
    checkConnected();
  }

  private void checkConnected() throws TransportException {
    if (link != null && !link.messages.isOpen()) {
      throw new TransportException(
          "the connection ended during a transfer of " + file.getUncPath());
    }
  }

  private int start(Slot slot, SMB2MessageCommandCode command) throws IOException {
    int length = slot.start(command);
    shortOfCredits = length < slot.data.remaining();
    return length;
  }

  private boolean mayStartAnother() throws IOException {
    if (shortOfCredits && !inFlight.isEmpty()) {
      // smbj would wait for a credit, but gives up after 5 s.
      return false;
    }
    if (free.isEmpty() && slotsToMake > 0) {
      slotsToMake--;
      try {
        free.push(newSlot());
      } catch (IOException e) {
        if (inFlight.isEmpty()) {
          throw e;
        }
        LOG.debug("going on with {} requests in flight: {}", inFlight.size(), e.getMessage());
        slotsToMake = 0;
      }
    }
    return !free.isEmpty();
  }

  private Slot newSlot() throws IOException {
    if (link == null) {
      return new Slot(file, requestSize);
    }
    borrowed.add(link.borrow(requestSize));
    return new Slot(file, borrowed.getLast(), requestSize, link.messages.acceptsInvalidation());
  }

  private Slot takeSlot(long fileOffset) throws InterruptedIOException {
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException("interrupted during a transfer of " + file.getUncPath());
    }
    Slot slot = free.pop();
    slot.fileOffset = fileOffset;
    slot.data.clear();
    inFlight.addLast(slot);
    return slot;
  }

  /** Waits out the requests whose results are no longer wanted. */
  private void drain() {
    while (!inFlight.isEmpty()) {
      Slot slot = inFlight.removeFirst();
      try {
        if (slot.isPending()) {
          slot.await();
        }
      } catch (IOException e) {
        LOG.debug("an abandoned request failed", e);
      }
      free.push(slot);
    }
  }

  @Override
  public void close() {
    drain();
    if (link != null && link.messages.isOpen()) {
      borrowed.forEach(link::giveBack);
    }
  }
}
