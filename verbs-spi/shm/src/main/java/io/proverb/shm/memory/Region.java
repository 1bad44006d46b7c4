package io.proverb.shm.memory;

import io.proverb.verbs.Access;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Registered memory: a range of the heap. */
public sealed class Region extends KeyedRange implements MemoryRegion permits ReservedRegion {
  private static final Logger LOG = LoggerFactory.getLogger(Region.class);

  private final MemorySegment memory;
  private final Set<Window> windows = new HashSet<>();
  private final List<InFlightCopy> copies = new ArrayList<>();
  private boolean unshared;

  Region(MemoryDomain domain, long offset, long size, Access access, int use)
      throws VerbsException {
    super(domain, offset, size, access, use);
    memory = domain.heap().file().expose(offset, size);
  }

  @Override
  public MemorySegment memory() {
    return memory;
  }

  @Override
  public Region region() {
    return this;
  }

  Window createWindow(long start, long size, Access access) throws VerbsException {
    Window window = new Window(this, start, size, access);
    windows.add(window);
    if (unshared) {
      window.revoke();
    }
    return window;
  }

  void forget(Window window) {
    windows.remove(window);
  }

  /**
   * A peer has lost its right to be here, but is paused in the middle of a copy. It cannot be
   * stopped or waited for, so it keeps the pages and this process goes on with a private copy. No
   * peer can reach that copy, so the domain's connections end.
   */
  public void abandonTo(InFlightCopy copy) {
    copies.add(copy);
    if (isClosed() || unshared || isMapped()) {
      return;
    }
    unshared = true;
    revoke();
    windows.forEach(Window::revoke);
    try {
      domain.heap().file().unshare(offset, SharedFile.wholePages(length));
    } catch (VerbsException e) {
      LOG.warn("a paused peer may still finish a copy into revoked memory: {}", e.getMessage());
    }
    domain.endConnections(
        new VerbsException(Reason.DISCONNECTED, "memory was revoked while the peer was using it"));
  }

  @Override
  public void close() {
    if (!beginClose()) {
      return;
    }
    List.copyOf(windows).forEach(Window::close);
    withdraw();
    domain.forget(this);
    release();
  }

  /** Whether a peer may store here whatever becomes of the key. */
  boolean isMapped() {
    return false;
  }

  /** Frees the key and the memory of a closed region. */
  void release() {
    freeKey();
    Heap heap = domain.heap();
    try {
      if (unshared) {
        heap.file().share(offset, SharedFile.wholePages(length));
      }
      heap.retire(memory, copies);
    } catch (VerbsException e) {
      LOG.warn("{} bytes stay out of use: {}", length, e.getMessage());
    }
  }
}
