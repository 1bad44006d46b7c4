package io.proverb.shm.memory;

/**
 * The head of a heap, which peers read to do an adapter's checks: a header, the table of queue
 * pairs and the table of keys. Registered memory follows, and its remote address is its offset.
 */
public final class HeapLayout {
  /** Header: how many slots of each table have pages. */
  public static final long QUEUE_PAIR_SLOTS_IN_USE = 0;

  public static final long KEY_SLOTS_IN_USE = 8;

  /** Header: what this driver can do that the first release could not, as bits. */
  public static final long FEATURES = 16;

  /** It looks for {@link #PIECE_LENGTH placed sends} before it flushes a receive queue. */
  public static final long FINDS_PLACED_SENDS = 1;

  /** A queue pair's number is a generation above a slot. */
  public static final int QUEUE_PAIR_SLOTS = 1 << 16;

  public static final int MAX_QUEUE_PAIR_NUMBER = 0xFFFFFF;
  static final long QUEUE_PAIRS = 1 << 16;
  static final int QUEUE_PAIR_BYTES = 256;

  // A queue pair's first cache line hardly changes, so a peer reads it from its own cache.
  public static final long QP_STATE = 0;
  public static final long QP_DOMAIN = 8;
  public static final long QP_REMOTE_DRIVER = 16;
  public static final long QP_REMOTE_PSN = 24;
  public static final long QP_RECEIVES = 32;
  public static final long QP_RECEIVE_SLOTS = 40;
  public static final long QP_RECEIVE_PIECES = 44;
  public static final long QP_SHORTEST_RECEIVE = 48;

  /** The bit that stands for the peer among a region's {@link Holders}, or 0 if none was free. */
  public static final long QP_HOLDER_BIT = 52;

  // This line changes with every receive, and a peer reads it only when its count has run out.
  public static final long QP_POSTED = 128;
  public static final long QP_RECEIVE_WANTED = 136;

  /** One piece of a posted receive. A length of 0 ends the list. */
  public static final int PIECE_BYTES = 16;

  public static final long PIECE_OFFSET = 0;

  /**
   * A peer that has filled the receive, and has no room in the ring to say so yet, puts the
   * complement of the send's length in the first piece, and the key that it revoked in {@link
   * #PIECE_KEY}.
   */
  public static final long PIECE_LENGTH = 8;

  public static final long PIECE_KEY = 12;

  /** A key is a slot, above a generation, above one bit that marks a window. */
  static final int KEY_SLOTS = 1 << 20;

  static final int KEY_SLOT_SHIFT = 12;
  static final long KEYS = QUEUE_PAIRS + (long) QUEUE_PAIR_SLOTS * QUEUE_PAIR_BYTES;
  static final int KEY_BYTES = 32;

  /** The key above its rights, or 0 once it is revoked. */
  public static final long KEY_GRANT = 0;

  public static final long KEY_DOMAIN = 8;
  public static final long KEY_OFFSET = 16;
  public static final long KEY_LENGTH = 24;

  public static final int MAY_READ = 1;
  public static final int MAY_WRITE = 2;
  public static final int MAY_RECEIVE = 4;
  public static final int MAY_INVALIDATE = 8;

  public static final int MAY_MAP = 16;

  /** The {@link Holders} of each key that has {@link #MAY_MAP}. */
  static final long HOLDERS = KEYS + (long) KEY_SLOTS * KEY_BYTES;

  public static final long DATA = HOLDERS + (long) KEY_SLOTS * Long.BYTES;

  /** Bounds of a heap's size, which costs address space and nothing else. */
  public static final long MIN_BYTES = 64L << 20;

  public static final long MAX_BYTES = 64L << 30;

  private HeapLayout() {}

  public static int queuePairSlot(int number) {
    return number & (QUEUE_PAIR_SLOTS - 1);
  }

  public static long queuePair(int number) {
    return QUEUE_PAIRS + (long) queuePairSlot(number) * QUEUE_PAIR_BYTES;
  }

  /** The state of a queue pair, where {@code remote} is 0 until it connects. Failed is 0. */
  public static long state(int number, int remote) {
    return (long) remote << 32 | number;
  }

  public static int keySlot(int key) {
    return key >>> KEY_SLOT_SHIFT;
  }

  public static long key(int key) {
    return KEYS + (long) keySlot(key) * KEY_BYTES;
  }

  static long holders(int key) {
    return HOLDERS + (long) keySlot(key) * Long.BYTES;
  }

  public static boolean isWindow(int key) {
    return (key & 1) != 0;
  }
}
