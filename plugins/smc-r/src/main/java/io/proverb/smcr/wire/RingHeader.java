package io.proverb.smcr.wire;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/**
 * The words in front of a ring with shared cursors, in the host's byte order. The ring's owner
 * reads it, and the peer writes it. Words that change at different times lie 128 bytes apart, since
 * processors fetch cache lines in pairs.
 *
 * <p>Cursors count bytes from the start of the stream. The byte at a position lies at {@code
 * (position - base) mod size}, and the writer may move the base whenever the ring is empty.
 */
public record RingHeader(MemorySegment memory) {
  /** Where the ring starts. */
  public static final int LENGTH = 4096;

  /** The bytes of the ring to which its owner has given pages. The writer provides the rest. */
  public static final int FIRST_BYTES = Clc.MIN_RING;

  /** The 32-bit word on which the reader waits for bytes. */
  public static final int READER_WAIT = 384;

  /** The 32-bit word on which the writer waits for room. */
  public static final int WRITER_WAIT = 512;

  /** State: the writer has finished its handshake. */
  public static final int ATTACHED = 0x01;

  /** State: the writer will not touch this memory again. */
  public static final int DETACHED = 0x02;

  /** Every bit that the state may have: these two, and a CDC's three ways to end. */
  public static final int STATES = ATTACHED | DETACHED | Cdc.DONE | Cdc.CLOSED | Cdc.ABORT;

  private static final long PRODUCER = 0;
  private static final long BASE = 8;
  private static final long CONSUMER = 128;
  private static final long STATE = 256;
  private static final long USED = 640;
  private static final int STEPS = 8;

  private static final VarHandle LONG = ValueLayout.JAVA_LONG.varHandle().withInvokeExactBehavior();

  /**
   * A writer's room grows in steps of this many bytes, so that a reader need look for a waiting
   * writer only when it has passed a multiple of it or has read everything.
   */
  public static int step(int ringBytes) {
    return ringBytes / STEPS;
  }

  /** The bytes that the writer has published. */
  public long producer() {
    return (long) LONG.getVolatile(memory, PRODUCER);
  }

  /** Publishes bytes. No later load is made before this store. */
  public void producer(long position) {
    long _ = (long) LONG.getAndSet(memory, PRODUCER, position);
  }

  /** A position that lies at the ring's start. It holds while the ring has unread bytes. */
  public long base() {
    return (long) LONG.getOpaque(memory, BASE);
  }

  /** Sets the base for the bytes that are published next. */
  public void base(long position) {
    LONG.setOpaque(memory, BASE, position);
  }

  /** The bytes that the reader is done with. */
  public long consumer() {
    return (long) LONG.getVolatile(memory, CONSUMER);
  }

  /** Gives bytes back, with no fence after it. */
  public void consumer(long position) {
    LONG.setRelease(memory, CONSUMER, position);
  }

  /** The writer's state. An end follows all bytes that were published before it. */
  public long state() {
    return (long) LONG.getVolatile(memory, STATE);
  }

  /** Sets the writer's state. */
  public void state(long flags) {
    LONG.setVolatile(memory, STATE, flags);
  }

  /** Makes the header that of a new connection. */
  public void clear() {
    memory.asSlice(0, USED).fill((byte) 0);
  }
}
