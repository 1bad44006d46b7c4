package io.proverb.shm.ring;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.proverb.shm.memory.HeapLayout;
import io.proverb.shm.memory.Raw;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** The two ends of a ring, racing. In each test at least one end must see what the other did. */
public final class RingRaces {
  private RingRaces() {}

  /** The start of a ring, which is all that one entry touches. */
  public static class Ends {
    static {
      Membarrier.register();
    }

    final MemorySegment memory = Arena.ofAuto().allocate(Ring.ENTRIES + 64 * Ring.LINE, Ring.LINE);
    final long ring = memory.address();
    final RingWriter writer = new RingWriter(ring);
    final RingReader reader = new RingReader(ring);

    Ends(long mode) {
      Raw.release(ring + Ring.MODE, mode);
    }

    void publish() {
      Raw.putLong(writer.payload() + Ring.LINE, 42);
      writer.publish(Ring.INLINE, 1, 2, 2 * Ring.LINE, 3);
    }

    boolean sleepAndLook() {
      if (reader.sleep()) {
        Membarrier.issue();
      }
      return reader.peek() != 0;
    }

    boolean wasRung() {
      return Raw.acquire(ring + Ring.MODE) == Ring.AWAKE;
    }

    /** The ring's first word stands in for the key's entry in the table. */
    boolean enterAndSeeRevocation() {
      writer.enter(1, REGION_KEY);
      return Raw.acquire(ring) != 0;
    }

    boolean revokeAndSeeMark() {
      Raw.release(ring, 1);
      reader.synchronize(false);
      return reader.mark() != 0;
    }
  }

  private static final int REGION_KEY =
      IntStream.iterate(1, key -> key << 1)
          .filter(key -> !HeapLayout.isWindow(key))
          .findFirst()
          .orElseThrow();

  /** Whoever sees a header sees its payload. */
  @JCStressTest
  @Outcome(id = "true, false", expect = FORBIDDEN, desc = "a header without its payload")
  @Outcome(expect = ACCEPTABLE)
  @State
  public static class Publication extends Ends {
    public Publication() {
      super(Ring.UNFENCED);
    }

    @Actor
    public void write() {
      publish();
    }

    @Actor
    public void read(ZZ_Result result) {
      result.r1 = reader.peek() != 0;
      result.r2 =
          Raw.getLong(reader.entry() + Ring.HEADER_BYTES + Ring.LINE) == 42
              && Raw.getLong(reader.entry() + Ring.SOURCE_AND_DETAIL) != 0;
    }
  }

  /** A reader goes to sleep while a writer that fences publishes. */
  @JCStressTest
  @Outcome(id = "false, false", expect = FORBIDDEN, desc = "a lost wake-up")
  @Outcome(expect = ACCEPTABLE)
  @State
  public static class Sleep extends Ends {
    public Sleep() {
      super(Ring.AWAKE);
    }

    @Actor
    public void write() {
      publish();
    }

    @Actor
    public void read(ZZ_Result result) {
      result.r1 = sleepAndLook();
    }

    @Arbiter
    public void judge(ZZ_Result result) {
      result.r2 = wasRung();
    }
  }

  /** A reader goes to sleep while a writer that does not fence publishes. */
  @JCStressTest
  @Outcome(id = "false, false", expect = FORBIDDEN, desc = "a lost wake-up")
  @Outcome(expect = ACCEPTABLE)
  @State
  public static class UnfencedSleep extends Ends {
    public UnfencedSleep() {
      super(Ring.UNFENCED);
    }

    @Actor
    public void write() {
      publish();
    }

    @Actor
    public void read(ZZ_Result result) {
      result.r1 = sleepAndLook();
    }

    @Arbiter
    public void judge(ZZ_Result result) {
      result.r2 = wasRung();
    }
  }

  /** An owner revokes a key while a writer that fences starts a copy. */
  @JCStressTest
  @Outcome(id = "false, false", expect = FORBIDDEN, desc = "an unseen copy into revoked memory")
  @Outcome(expect = ACCEPTABLE)
  @State
  public static class Revocation extends Ends {
    public Revocation() {
      super(Ring.AWAKE);
    }

    @Actor
    public void copy(ZZ_Result result) {
      result.r1 = enterAndSeeRevocation();
    }

    @Actor
    public void revoke(ZZ_Result result) {
      result.r2 = revokeAndSeeMark();
    }
  }

  /** An owner revokes a key while a writer that does not fence starts a copy. */
  @JCStressTest
  @Outcome(id = "false, false", expect = FORBIDDEN, desc = "an unseen copy into revoked memory")
  @Outcome(expect = ACCEPTABLE)
  @State
  public static class UnfencedRevocation extends Ends {
    public UnfencedRevocation() {
      super(Ring.UNFENCED);
    }

    @Actor
    public void copy(ZZ_Result result) {
      result.r1 = enterAndSeeRevocation();
    }

    @Actor
    public void revoke(ZZ_Result result) {
      result.r2 = revokeAndSeeMark();
    }
  }

  /**
   * A writer runs out of room while the reader makes some. Whole-ring sizes stand in for many
   * entries.
   */
  @JCStressTest
  @Outcome(id = "false, false", expect = FORBIDDEN, desc = "a writer that waits for ever")
  @Outcome(expect = ACCEPTABLE)
  @State
  public static class Room extends Ends {
    public Room() {
      super(Ring.AWAKE);
    }

    @Actor
    public void write(ZZ_Result result) {
      result.r1 = writer.hasRoom(Ring.LINES * Ring.LINE - Ring.HEADER_BYTES);
    }

    @Actor
    public void read(ZZ_Result result) {
      result.r2 = reader.advance(Ring.LINES * Ring.LINE / 2);
    }
  }
}
