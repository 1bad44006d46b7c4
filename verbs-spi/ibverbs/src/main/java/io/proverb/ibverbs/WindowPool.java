package io.proverb.ibverbs;

import io.proverb.linux.Errno;
import io.proverb.linux.Native;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A domain's type 2 windows. Making and freeing one are firmware commands on mlx5, so one that the
 * peer has invalidated is kept, and bound again under its next key.
 */
final class WindowPool {
  private static final Logger LOG = LoggerFactory.getLogger(WindowPool.class);
  private static final int MAX_IDLE = 64;

  /** A bind chooses the key's low byte. */
  private static final int TAG_MASK = 0xFF;

  /**
   * An {@code ibv_mw}.
   *
   * @param key its key while it is bound this time
   * @param keysLeft how many more it can have before one would repeat
   */
  record Handle(long mw, int key, int keysLeft) {
    Handle next() {
      return new Handle(mw, (key & ~TAG_MASK) | ((key + 1) & TAG_MASK), keysLeft - 1);
    }
  }

  private final IbvDevice device;
  private final long pd;
  private final ArrayDeque<Handle> idle = new ArrayDeque<>();

  WindowPool(IbvDevice device, long pd) {
    this.device = device;
    this.pd = pd;
  }

  Handle take() throws CallException {
    if (!idle.isEmpty()) {
      return idle.removeFirst();
    }
    MemorySegment allocate = device.function(Field.CONTEXT_ALLOC_MW);
    Native.Result result =
        allocate.address() == 0
            ? new Native.Result(0, C.EOPNOTSUPP)
            : Native.call(allocate, pd, C.IBV_MW_TYPE_2);
    if (result.value() == 0) {
      throw new CallException("ibv_alloc_mw", result.errno());
    }
    return new Handle(result.value(), Field.MW_RKEY.getInt(result.value()), TAG_MASK).next();
  }

  /** Takes back a window whose key the peer has invalidated. */
  void recycle(Handle window) {
    if (window.keysLeft() > 0 && idle.size() < MAX_IDLE) {
      // The next bind names the window by this field, which the library leaves at the first key.
      Field.MW_RKEY.set(window.mw(), window.key());
      idle.addLast(window.next());
    } else {
      free(window);
    }
  }

  /** Frees a window, which revokes its key at once. */
  void free(Handle window) {
    int error = Call.quick(device.function(Field.CONTEXT_DEALLOC_MW), window.mw(), 0, 0);
    if (error != 0) {
      LOG.warn("could not free a memory window on {}: {}", device, Errno.text(Math.abs(error)));
    }
  }

  void close() {
    idle.forEach(this::free);
    idle.clear();
  }
}
