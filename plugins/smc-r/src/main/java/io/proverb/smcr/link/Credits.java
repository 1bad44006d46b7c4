package io.proverb.smcr.link;

/**
 * Counts the receives at both ends of one link, so that no send ever finds the peer without one.
 *
 * <p>Of an end's R receives, R - 1 are a window for ordinary messages. The last is kept for credit
 * messages, of which at most one is ever on its way. Counts are 64 bits wide here, and 16 on the
 * wire.
 */
public final class Credits {
  private final boolean enabled;
  private final int window;
  private final int peerWindow;
  private long received;
  private long advertised;
  private long guard;
  private long sent;
  private long peerLimit;

  private Credits(boolean enabled, int receives, int peerReceives, int origin) {
    this.enabled = enabled;
    window = receives - 1;
    peerWindow = peerReceives - 1;
    received = origin;
    advertised = received + window;
    guard = -1;
    sent = origin;
    peerLimit = enabled ? sent + peerWindow : Long.MAX_VALUE;
  }

  /** For a peer that does not count: everything may be sent, and nothing is advertised. */
  static Credits unlimited() {
    return new Credits(false, 0, 0, 0);
  }

  static Credits between(int receives, int peerReceives, int origin) {
    return new Credits(true, receives, peerReceives, origin);
  }

  public boolean isEnabled() {
    return enabled;
  }

  /** The ordinary messages that may be sent now. */
  long available() {
    return peerLimit - sent;
  }

  /** A credit is set aside for an ordinary message. */
  void take() {
    sent++;
  }

  /** That message will not be sent after all. */
  void giveBack() {
    sent--;
  }

  /** The receive that an ordinary message used has been posted again. */
  void onReposted() {
    received++;
  }

  /**
   * Takes the limit in a peer's CDC. One that is old, or beyond the peer's receives, is ignored.
   */
  void onLimit(int limit) {
    int gain = (short) (limit - (int) peerLimit);
    if (enabled && gain > 0 && available() + gain <= peerWindow) {
      peerLimit += gain;
    }
  }

  /** The limit for a CDC that is leaving now. */
  int advertise() {
    advertised = received + window;
    return enabled ? (int) advertised & 0xFFFF : 0;
  }

  /**
   * Whether a credit message is due: there is news, the peer has used half of what it knows of, and
   * it has shown that the last credit message no longer takes up the kept receive.
   */
  boolean owesMessage() {
    return enabled
        && advertised - received <= window / 2
        && received + window > advertised
        && received > guard;
  }

  /** The limit for a credit message that is leaving now. */
  int advertiseAlone() {
    guard = advertised;
    return advertise();
  }
}
