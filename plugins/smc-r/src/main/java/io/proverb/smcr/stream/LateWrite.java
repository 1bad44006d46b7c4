package io.proverb.smcr.stream;

import io.proverb.plugin.Loan;
import java.lang.foreign.MemorySegment;

/**
 * The first write after the peer's clean close. Over TCP it succeeds, since only its arrival brings
 * a reset, and programs count on that, as for TLS's closing alert. So it is taken and dropped.
 */
public final class LateWrite {
  private static final int MOST = 64 << 10;

  private boolean taken;
  private boolean lent;

  /** Starts with the write still to come. */
  public LateWrite() {}

  /** Whether the write has been made. */
  public boolean isTaken() {
    return taken;
  }

  /** Takes the write, and returns how much of it. */
  int take(int length) {
    taken = true;
    return Math.min(length, MOST);
  }

  /** Lends room that leads nowhere, and returns its size. */
  public int lend(Loan loan, int wanted) {
    int size = Math.min(wanted, MOST);
    loan.set(MemorySegment.ofArray(new byte[size]), 0);
    lent = true;
    return size;
  }

  /** Ends a loan if it was made here, and says whether it was. */
  public boolean commit(int count) {
    if (!lent) {
      return false;
    }
    lent = false;
    taken = count > 0;
    return true;
  }
}
