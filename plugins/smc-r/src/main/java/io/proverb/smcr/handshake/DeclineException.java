package io.proverb.smcr.handshake;

import io.proverb.smcr.wire.DeclineReason;
import io.proverb.verbs.VerbsException;

/** This end cannot go on with SMC-R, and will say so in a Decline. */
final class DeclineException extends Exception {
  final DeclineReason reason;
  final String detail;

  DeclineException(DeclineReason reason, String detail) {
    super(detail, null, false, false);
    this.reason = reason;
    this.detail = detail;
  }

  /** The refusal that a failure of the provider calls for. */
  static DeclineException of(VerbsException failure) {
    boolean memory = failure.reason() == VerbsException.Reason.NO_RESOURCES;
    return new DeclineException(
        memory ? DeclineReason.NO_MEMORY : DeclineReason.QUEUE_PAIR,
        String.valueOf(failure.getMessage()));
  }
}
