package io.proverb.smcr.stream;

/**
 * How far a stream has got on its way into the peer's ring. In order, bytes are accepted from the
 * application, posted, delivered, and consumed by the peer's application.
 */
final class SendWindow {
  final RingGeometry ring;
  private long accepted;
  private long posted;
  private long delivered;
  private long consumed;

  /** The furthest that {@link #posted} has been, which differs from it after a failover. */
  private long announced;

  private long dropped;

  SendWindow(int ringBytes, int firstWrap) {
    ring = new RingGeometry(ringBytes);
    accepted = ring.start(firstWrap);
    posted = accepted;
    delivered = accepted;
    consumed = accepted;
    announced = accepted;
  }

  long accepted() {
    return accepted;
  }

  long posted() {
    return posted;
  }

  int unposted() {
    return (int) (accepted - posted);
  }

  /** The bytes that the device may still read, or that a failover may need again. */
  int undelivered() {
    return (int) (accepted - delivered);
  }

  /** The bytes that were accepted and will never be posted. */
  long dropped() {
    return dropped;
  }

  /** The bytes that the peer is not known to have, by a completion or by its cursor. */
  long unconfirmed() {
    return accepted - Math.max(delivered, consumed);
  }

  /** The free bytes of the peer's ring, as far as this end knows. */
  int room() {
    return (int) (consumed + ring.size() - posted);
  }

  void accept(int length) {
    accepted += length;
  }

  void post(int length) {
    posted += length;
    announced = Math.max(announced, posted);
  }

  void onDelivered(long end) {
    delivered = Math.max(delivered, end);
  }

  /** Takes the consumer cursor of a CDC. Returns the bytes freed, or -1 if they were never sent. */
  int onConsumed(long cursor) {
    long advance = Math.max(0, ring.advance(consumed, cursor));
    if (advance > announced - consumed) {
      return -1;
    }
    consumed += advance;
    posted = Math.max(posted, consumed);
    return (int) advance;
  }

  /** Goes back to the last byte that is known to have arrived. */
  void rewind() {
    delivered = Math.max(delivered, consumed);
    posted = delivered;
  }

  /** Drops the bytes that the peer cannot have heard of. */
  void dropUnannounced() {
    dropped += accepted - announced;
    accepted = announced;
  }

  /** Drops everything, also what a failover would repeat. */
  void dropAll() {
    dropUnannounced();
    posted = announced;
    delivered = announced;
  }
}
