package io.proverb.shm.memory;

/**
 * The word that says who still uses a shared region: its key, above a bit for the owner and one for
 * each peer driver that has mapped it. A peer joins only while the owner's bit is set. Whoever is
 * last returns the pages, and only then clears its bit, which lets the owner use the addresses
 * again.
 */
public final class Holders {
  static final int OWNER = 1 << 31;

  /** How many peer drivers one protection domain can tell apart. */
  public static final int PEERS = 31;

  private final SharedFile heap;
  private final int key;
  private final long word;
  private final long offset;
  private final long length;

  public Holders(SharedFile heap, int key, long offset, long length) {
    this.heap = heap;
    this.key = key;
    this.offset = offset;
    this.length = length;
    word = heap.address() + HeapLayout.holders(key);
  }

  /** Makes the owner the only holder. */
  void open() {
    Raw.release(word, (long) key << 32 | Integer.toUnsignedLong(OWNER));
  }

  /** Adds a peer. Returns false if the owner has closed the region. */
  public boolean join(int bit) {
    while (true) {
      long seen = Raw.acquire(word);
      if ((bits(seen) & OWNER) == 0) {
        return false;
      }
      if (Raw.compareAndSet(word, seen, seen | bit)) {
        return true;
      }
    }
  }

  /** Takes out those who have closed or died. */
  void leave(int leaving) {
    while (true) {
      long seen = Raw.acquire(word);
      if ((bits(seen) & leaving) == 0) {
        return;
      }
      if ((bits(seen) & ~leaving) == 0) {
        heap.discard(offset, SharedFile.wholePages(length));
      }
      if (Raw.compareAndSet(word, seen, seen & ~Integer.toUnsignedLong(leaving))) {
        return;
      }
    }
  }

  boolean hasPeers() {
    return (bits(Raw.acquire(word)) & ~OWNER) != 0;
  }

  private int bits(long seen) {
    return (int) (seen >>> 32) == key ? (int) seen : 0;
  }
}
