package io.proverb.smbdirect;

import java.net.ProtocolException;

/**
 * The credit ledger of one connection, in both directions: R1, R2 and R4.
 *
 * <p>R4 alone is not enough against a peer that lacks it. A busy cifs.ko spends a whole window
 * without granting anything, and if that window came with our last credit, both ends are left with
 * none. So a sixteenth of the send credits is a reserve, spent only when the peer needs a message.
 */
final class Credits {
  /** How far the application is behind with reading. */
  enum Backlog {
    /** Grants flow freely. */
    LOW,
    /** Single credits are granted, and only so that the peer can grant in return. */
    HIGH,
    /** Nothing is granted, so the last send credit cannot be spent either. */
    FULL
  }

  private static final int RESERVE_SHARE = 16;

  /** Well below the 31 credits at which ksmbd refills. */
  private static final int LARGEST_RESERVE = 15;

  private int maximum;
  private int requested;
  private int largestReserve = LARGEST_RESERVE;
  private int reserve;
  private int sendCredits;
  private int peerHeld;
  private int available;
  private int target;
  private boolean targetRaised;
  private Backlog backlog = Backlog.LOW;

  /** Starts with nothing posted and nothing granted to the peer. */
  Credits(int maximum, int peerTarget, int sendCredits) {
    this.maximum = maximum;
    this.requested = peerTarget;
    this.target = Math.min(peerTarget, maximum);
    addSendCredits(sendCredits);
  }

  /** Changes the most that the peer is granted. */
  void limit(int window) {
    maximum = window;
    target = Math.min(requested, window);
  }

  /** Whether only the limit keeps the peer from having more. */
  boolean wouldGrantMore() {
    return requested > maximum && backlog == Backlog.LOW;
  }

  /** Keeps no reserve, for a peer that is known to have R4. */
  void keepNoReserve() {
    largestReserve = 0;
    reserve = 0;
  }

  /** R1: only a receive that has been posted can be granted. */
  void onPosted(int receives) {
    available += receives;
  }

  /** Charges the peer for one message, and takes what its header asks for and grants. */
  void onReceived(int requested, int granted) throws ProtocolException {
    if (peerHeld == 0) {
      throw Wire.violation("it sent a message without holding a credit");
    }
    peerHeld--;
    this.requested = requested;
    int newTarget = Math.min(requested, maximum);
    targetRaised |= newTarget > target;
    target = newTarget;
    if (granted > 0) {
      addSendCredits(granted);
    }
  }

  private void addSendCredits(int granted) {
    sendCredits = (int) Math.min((long) sendCredits + granted, Integer.MAX_VALUE);
    reserve = Math.max(reserve, Math.min(sendCredits / RESERVE_SHARE, largestReserve));
  }

  /** Whether the credits that are left are all in the reserve. */
  boolean isDownToReserve() {
    return sendCredits > 0 && sendCredits <= reserve;
  }

  /** Gives the reserve up until the next grant, for a peer that refills only below it. */
  void releaseReserve() {
    reserve = 0;
  }

  void backlog(Backlog backlog) {
    this.backlog = backlog;
  }

  Backlog backlog() {
    return backlog;
  }

  /**
   * R4: the last credit goes only on a message that grants.
   *
   * @param awaited whether the message is a keepalive or answers one
   */
  boolean canSpend(boolean awaited) {
    if (sendCredits == 0 || (sendCredits == 1 && nextGrant() == 0)) {
      return false;
    }
    return sendCredits > reserve || awaited || isRefillDue() || (peerHeld == 0 && nextGrant() > 0);
  }

  /** Spends a credit on a message, and returns what that message grants. */
  int spend() {
    int granted = grant();
    sendCredits--;
    return granted;
  }

  /** Books a grant, and returns it. Only the negotiate response grants without spending. */
  int grant() {
    int granted = nextGrant();
    available -= granted;
    peerHeld += granted;
    targetRaised = false;
    return granted;
  }

  /** Whether the peer is down to a quarter of its target. */
  boolean isPeerLow() {
    return peerHeld <= target / 4;
  }

  /** Whether one end or the other may be waiting for this end to post receives and grant them. */
  boolean needsReceives() {
    return isPeerLow() || targetRaised || sendCredits <= 1;
  }

  /** R2: whether a grant is worth a message of its own. */
  boolean isRefillDue() {
    return (isPeerLow() || targetRaised)
        && backlog == Backlog.LOW
        && peerHeld < target
        && available > 0;
  }

  /** Whether the peer may be unable to send anything, even a keepalive, because grants are held. */
  boolean isStarvingPeer() {
    return backlog != Backlog.LOW && peerHeld <= 1;
  }

  private int nextGrant() {
    boolean last = sendCredits == 1;
    int wanted;
    if (backlog == Backlog.LOW) {
      // One above the target lets the peer answer without spending its own last credit.
      wanted = last ? Math.max(1, target + 1 - peerHeld) : Math.max(0, target - peerHeld);
    } else {
      boolean needsGrantBack = last || (peerHeld == 0 && isDownToReserve());
      wanted = needsGrantBack && backlog == Backlog.HIGH ? 1 : 0;
    }
    return Math.min(Math.min(wanted, available), Wire.MAX_CREDITS);
  }

  int sendCredits() {
    return sendCredits;
  }

  int peerHeld() {
    return peerHeld;
  }

  int available() {
    return available;
  }

  int target() {
    return target;
  }
}
