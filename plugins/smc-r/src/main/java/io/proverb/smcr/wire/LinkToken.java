package io.proverb.smcr.wire;

import java.security.SecureRandom;

/** Sixteen unguessable bytes that tie a managed link to the handshake that asked for it. */
public record LinkToken(long first, long second) {
  private static final class Source {
    static final SecureRandom RANDOM = new SecureRandom();
  }

  /** Draws a token. */
  public static LinkToken random() {
    return new LinkToken(Source.RANDOM.nextLong(), Source.RANDOM.nextLong());
  }

  /** The link's first message, which gets no echo. */
  public Llc.TestLink message() {
    return new Llc.TestLink(false, first, second);
  }
}
