package io.proverb.core.connection;

import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Finds a segment over a caller's buffer, since making one allocates. Views are held weakly, so no
 * buffer is kept alive; a collection empties the cache, and steady traffic causes none.
 */
@SuppressWarnings({"ReferenceEquality", "ByteBufferBackingArray"})
final class BufferViews {
  private static final int SLOTS = 1 << 13;
  private static final int WAYS = 4;

  /** Shared by all connections, with no lock: a lost entry is only made again. */
  private static final AtomicReferenceArray<@Nullable WeakReference<View>> TABLE =
      new AtomicReferenceArray<>(SLOTS);

  private static final WeakReference<View> NONE = new WeakReference<>(null);

  private WeakReference<View> last = NONE;

  /**
   * A segment over all of {@code key}.
   *
   * @param key the array behind a heap buffer, so that wrapping it afresh still hits; or the buffer
   */
  private record View(Object key, MemorySegment segment) {}

  /** Where the buffer's position is in its view. */
  static long offsetOf(ByteBuffer buffer) {
    return buffer.hasArray() ? buffer.arrayOffset() + (long) buffer.position() : buffer.position();
  }

  /**
   * A view of the whole buffer. It is checked here, so that a caller's mistake is not taken for a
   * plugin's.
   */
  MemorySegment of(ByteBuffer buffer) {
    Object key = buffer.hasArray() ? buffer.array() : buffer;
    View view = last.get();
    MemorySegment segment = (view != null && view.key == key ? view : find(key)).segment;
    if (!segment.scope().isAlive() || !segment.isAccessibleBy(Thread.currentThread())) {
      throw new IllegalStateException(
          "the buffer's memory is closed, or confined to another thread");
    }
    return segment;
  }

  private View find(Object key) {
    int first = System.identityHashCode(key);
    int free = first + ((first >>> 16) & (WAYS - 1));
    for (int slot = first; slot != first + WAYS; slot++) {
      WeakReference<View> entry = TABLE.getAcquire(slot & (SLOTS - 1));
      View view = entry == null ? null : entry.get();
      if (entry != null && view != null && view.key == key) {
        last = entry;
        return view;
      }
      free = view == null ? slot : free;
    }
    var view =
        new View(
            key,
            key instanceof byte[] array
                ? MemorySegment.ofArray(array)
                : MemorySegment.ofBuffer(((ByteBuffer) key).duplicate().clear()));
    last = new WeakReference<>(view);
    TABLE.setRelease(free & (SLOTS - 1), last);
    return view;
  }
}
