package io.proverb.ibverbs;

import io.proverb.linux.Errno;
import io.proverb.linux.Memlock;
import io.proverb.verbs.VerbsException;

/** A C function failed. */
final class CallException extends Exception {
  private final int number;

  CallException(String function, int number) {
    super(function + ": " + Errno.text(number), null, false, false);
    this.number = number;
  }

  int number() {
    return number;
  }

  /** Whether a call that reads an event found none, and may find one later. */
  boolean meansNoEvent() {
    return number == C.EAGAIN || number == C.EINTR;
  }

  /** The failure as callers see it. {@code attempt} completes "cannot". */
  VerbsException explain(String attempt) {
    return switch (number) {
      case C.ENOMEM, C.ENOSPC, C.EAGAIN ->
          explain(attempt, VerbsException.Reason.NO_RESOURCES, Memlock.advice());
      case C.EMFILE, C.ENFILE ->
          explain(attempt, VerbsException.Reason.NO_RESOURCES, "raise the limit on open files");
      case C.EADDRINUSE ->
          explain(
              attempt,
              VerbsException.Reason.ADDRESS_IN_USE,
              "stop the other listener or choose another port");
      case C.EADDRNOTAVAIL, C.ENODEV, C.ENETUNREACH, C.EHOSTUNREACH, C.EAFNOSUPPORT ->
          explain(
              attempt,
              VerbsException.Reason.UNREACHABLE,
              "use an address on an interface that 'rdma link' lists");
      case C.EACCES, C.EPERM ->
          explain(
              attempt,
              VerbsException.Reason.UNAVAILABLE,
              "check the rights to /dev/infiniband; a port below 1024 needs CAP_NET_BIND_SERVICE");
      case C.EINVAL, C.EOPNOTSUPP ->
          explain(
              attempt,
              VerbsException.Reason.UNSUPPORTED,
              "compare the settings with the limits that 'proverb devices' shows");
      default -> explain(attempt, VerbsException.Reason.DEVICE_FAILURE, "see the kernel's log");
    };
  }

  VerbsException explain(String attempt, VerbsException.Reason reason, String remedy) {
    return new VerbsException(
        reason, "cannot %s (%s); %s".formatted(attempt, getMessage(), remedy));
  }
}
