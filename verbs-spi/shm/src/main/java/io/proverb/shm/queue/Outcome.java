package io.proverb.shm.queue;

import io.proverb.verbs.CompletionStatus;
import java.util.stream.Stream;

/** What came of trying a request: success, a reason to wait, or a fault. */
enum Outcome {
  DONE(0, CompletionStatus.SUCCESS),

  /** The channel is not up yet. */
  NO_CHANNEL(1, CompletionStatus.RETRY_EXCEEDED),
  /** The peer has not connected its queue pair to this one. */
  NOT_CONNECTED(2, CompletionStatus.RETRY_EXCEEDED),
  NO_RECEIVE(3, CompletionStatus.RNR_RETRY_EXCEEDED),
  /** The ring is full. */
  NO_ROOM(4, CompletionStatus.RETRY_EXCEEDED),

  /** The peer's queue pair has failed or closed. */
  GONE(5, CompletionStatus.RETRY_EXCEEDED),
  BAD_MEMORY(6, CompletionStatus.LOCAL_PROTECTION),
  OVER_LIMIT(7, CompletionStatus.LOCAL_LENGTH),

  // These fail the responder too, as on an adapter.
  BAD_KEY(8, CompletionStatus.REMOTE_ACCESS),
  NO_READS(9, CompletionStatus.REMOTE_INVALID_REQUEST),
  SHORT_RECEIVE(10, CompletionStatus.REMOTE_INVALID_REQUEST),
  BAD_RECEIVE(11, CompletionStatus.REMOTE_OPERATION);

  private final int code;
  private final CompletionStatus status;

  Outcome(int code, CompletionStatus status) {
    this.code = code;
    this.status = status;
  }

  static Outcome of(int code) {
    return Stream.of(values()).filter(outcome -> outcome.code == code).findAny().orElse(GONE);
  }

  /** Its number in an {@link Ring#ENDED} entry. */
  int code() {
    return code;
  }

  /** How the request completes, if this is the last word. */
  CompletionStatus status() {
    return status;
  }

  boolean mayPass() {
    return code >= NO_CHANNEL.code && code <= NO_ROOM.code;
  }

  boolean failsResponder() {
    return code >= BAD_KEY.code;
  }
}
