package io.proverb.reliability.race;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.proverb.plugin.Loan;
import io.proverb.settings.Settings;
import io.proverb.shm.ShmProvider;
import io.proverb.smcr.shared.RingReader;
import io.proverb.smcr.shared.RingWriter;
import io.proverb.smcr.shared.WaitWord;
import io.proverb.smcr.wire.Cdc;
import io.proverb.smcr.wire.RingHeader;
import io.proverb.verbs.Access;
import io.proverb.verbs.ProtectionDomain;
import io.proverb.verbs.SharedRegion;
import io.proverb.verbs.testkit.TestReactor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.ValueLayout;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;
import org.openjdk.jcstress.infra.results.Z_Result;

/**
 * The two sides of an SMC-R ring with shared cursors, racing on real shared memory. A sleep that
 * lasts its whole time is a lost wake-up.
 */
public final class SharedCursorRaces {
  private static final int SIZE = RingHeader.FIRST_BYTES;
  private static final long TIMEOUT_NS = TimeUnit.SECONDS.toNanos(10);
  private static final Queue<SharedRegion> UNUSED = new ConcurrentLinkedQueue<>();
  private static final ProtectionDomain DOMAIN = openDomain();

  private SharedCursorRaces() {}

  private static ProtectionDomain openDomain() {
    try {
      return new ShmProvider()
          .open(new TestReactor(), Settings.DEFAULTS)
          .devices()
          .getFirst()
          .createDomain();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static synchronized SharedRegion takeRegion() {
    try {
      SharedRegion unused = UNUSED.poll();
      return unused == null ? DOMAIN.reserve(RingHeader.LENGTH + SIZE, Access.LOCAL) : unused;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** One empty ring. */
  public static class Ring {
    private final SharedRegion region = takeRegion();
    final RingReader reader = new RingReader(region, SIZE);
    final RingWriter writer = new RingWriter(region, SIZE, () -> {});

    /** Writes bytes that start with 42, and returns whether a CDC is due. */
    boolean write(int length) {
      var loan = new Loan();
      try {
        int count = writer.lend(loan, length);
        loan.memory().set(ValueLayout.JAVA_BYTE, loan.offset(), (byte) 42);
        return writer.commit(count);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    /** Takes up to {@code most} bytes, and returns the first or -1. */
    int read(int most) {
      var loan = new Loan();
      try {
        int count = Math.min(most, reader.lend(loan));
        int first = count == 0 ? -1 : loan.memory().get(ValueLayout.JAVA_BYTE, loan.offset());
        reader.consume(count);
        return first;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    static boolean wakesInTime(WaitWord word, BooleanSupplier ready) {
      long startNs = System.nanoTime();
      word.await(ready, TIMEOUT_NS);
      return System.nanoTime() - startNs < TIMEOUT_NS;
    }

    void giveBack() {
      new RingHeader(region.memory()).clear();
      region.memory().set(ValueLayout.JAVA_BYTE, RingHeader.LENGTH, (byte) 0);
      UNUSED.add(region);
    }
  }

  /** A reader that goes to sleep is woken by a write, and then sees its bytes. */
  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "a lost wake-up, or a cursor without its bytes")
  @State
  public static class SleepAgainstWrite extends Ring {
    @Actor
    public void sleeper(Z_Result result) {
      boolean woken = true;
      while (woken && !reader.hasNews()) {
        woken = wakesInTime(reader.bytesWait, reader::hasNews);
      }
      result.r1 = woken && read(1) == 42;
    }

    @Actor
    public void peer() {
      write(1);
    }

    @Arbiter
    public void end() {
      giveBack();
    }
  }

  /** A reader that goes to sleep is woken by the peer's close. */
  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "a lost wake-up")
  @State
  public static class SleepAgainstPeersClose extends Ring {
    @Actor
    public void sleeper(Z_Result result) {
      result.r1 = wakesInTime(reader.bytesWait, () -> reader.peerState() != 0);
    }

    @Actor
    public void peer() {
      writer.publish(Cdc.CLOSED);
    }

    @Arbiter
    public void end() {
      giveBack();
    }
  }

  /** A reader that goes to sleep is woken by a close or an interrupt at its own end. */
  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "a lost wake-up")
  @State
  public static class SleepAgainstOwnClose extends Ring {
    @Actor
    public void sleeper(Z_Result result) {
      result.r1 = wakesInTime(reader.bytesWait, reader::hasNews);
    }

    @Actor
    public void closer() {
      reader.bytesWait.callOff();
    }

    @Arbiter
    public void end() {
      giveBack();
    }
  }

  /** A writer that goes to sleep on a full ring is woken by a read that frees one step. */
  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "a lost wake-up")
  @State
  public static class SleepAgainstRead extends Ring {
    /** Fills the ring. */
    public SleepAgainstRead() {
      write(SIZE);
    }

    @Actor
    public void sleeper(Z_Result result) {
      result.r1 = wakesInTime(writer.roomWait, writer::hasNews);
    }

    @Actor
    public void peer() {
      read(RingHeader.step(SIZE));
    }

    @Arbiter
    public void end() {
      giveBack();
    }
  }

  /** A selector that asks for a signal sees the bytes, or the writer sees the request. */
  @JCStressTest
  @Outcome(id = "false, false", expect = FORBIDDEN, desc = "a lost signal")
  @Outcome(expect = ACCEPTABLE)
  @State
  public static class SelectAgainstWrite extends Ring {
    @Actor
    public void selector(ZZ_Result result) {
      reader.bytesWait.requestSignal();
      result.r1 = reader.hasNews();
    }

    @Actor
    public void peer(ZZ_Result result) {
      result.r2 = write(1);
    }

    @Arbiter
    public void end() {
      giveBack();
    }
  }
}
