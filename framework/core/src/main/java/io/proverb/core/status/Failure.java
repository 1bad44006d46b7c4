package io.proverb.core.status;

import io.proverb.verbs.VerbsException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Why a connection failed or was never made. Alerts depend on these codes, so they stay. */
public enum Failure {
  REFUSED,
  UNREACHABLE,
  TIMED_OUT,
  ADDRESS_IN_USE,
  NO_PROVIDER,
  NO_RESOURCES,
  LIMIT_REACHED,
  FALLBACK_FORBIDDEN,
  CONNECTION_LOST,
  PROTOCOL_VIOLATION,
  DEVICE_FAILURE,
  LINGER_EXPIRED,
  PLUGIN_REMOVED,
  PLUGIN_FAULT;

  /** A chain of causes may be a loop. */
  private static final int MAX_CAUSES = 8;

  /** The code, such as {@code timed-out}. */
  public String code() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Gives this code to an exception whose type, which applications see, does not tell it. */
  public <E extends Throwable> E mark(E exception) {
    exception.addSuppressed(new Mark(this));
    return exception;
  }

  /** The code of the innermost cause that tells one. */
  public static Failure of(Throwable failure) {
    Failure found = CONNECTION_LOST;
    Throwable cause = failure;
    for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
      for (Throwable suppressed : cause.getSuppressed()) {
        if (suppressed instanceof Mark mark) {
          return mark.failure;
        }
      }
      Failure own = ofType(cause);
      found = own != null ? own : found;
    }
    return found;
  }

  private static @Nullable Failure ofType(Throwable cause) {
    return switch (cause) {
      case VerbsException verbs -> ofReason(verbs.reason());
      case SocketTimeoutException _ -> TIMED_OUT;
      case ProtocolException _ -> PROTOCOL_VIOLATION;
      case BindException _ -> ADDRESS_IN_USE;
      case NoRouteToHostException _ -> UNREACHABLE;
      case ConnectException _ -> REFUSED;
      default -> null;
    };
  }

  private static Failure ofReason(VerbsException.Reason reason) {
    return switch (reason) {
      case UNAVAILABLE, UNSUPPORTED -> NO_PROVIDER;
      case NO_RESOURCES -> NO_RESOURCES;
      case ADDRESS_IN_USE -> ADDRESS_IN_USE;
      case UNREACHABLE -> UNREACHABLE;
      case REFUSED -> REFUSED;
      case TIMED_OUT -> TIMED_OUT;
      case DISCONNECTED -> CONNECTION_LOST;
      case PEER_VIOLATION -> PROTOCOL_VIOLATION;
      case DEVICE_FAILURE -> DEVICE_FAILURE;
    };
  }

  private static final class Mark extends Exception {
    private final Failure failure;

    Mark(Failure failure) {
      super(failure.code(), null, false, false);
      this.failure = failure;
    }
  }
}
