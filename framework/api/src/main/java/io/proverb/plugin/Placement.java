package io.proverb.plugin;

import io.proverb.BufferDescriptor;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.MemoryWindow;
import java.io.IOException;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The work requests behind direct placement. The framework keeps the buffers and grants, and checks
 * all ranges. Each {@link Outcome} is told exactly once, possibly before the call returns.
 */
public interface Placement {
  /** The domain of the connection's queue. It stays open as long as the endpoint does. */
  Domain domain();

  /** The most bytes in one transfer. */
  int maxTransferSize();

  /** Posts the bind of a window that needs one. */
  void bind(MemoryWindow window, Outcome outcome);

  /** Reads the peer's ranges, none empty, into consecutive local memory. */
  void read(List<BufferDescriptor> ranges, MemoryRegion target, long offset, Outcome outcome);

  /**
   * Writes consecutive local memory to the peer's ranges, ahead of any message that is sent later.
   */
  void write(List<BufferDescriptor> ranges, MemoryRegion source, long offset, Outcome outcome);

  /**
   * As {@link MessageTransport#pendingCopy}, for a read or write that the device copies as it is
   * posted.
   */
  default @Nullable BooleanSupplier pendingCopy() {
    return null;
  }

  /** Hears that the device is done with an operation's memory. */
  interface Outcome {
    /** It was carried out. */
    void succeeded();

    /** It was not, or not wholly. */
    void failed(IOException cause);
  }
}
