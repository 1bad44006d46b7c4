package io.proverb.core.connection;

/** The stages of a {@link Session}, in their order. Any may be skipped but the first and last. */
enum State {
  HANDSHAKE,
  OPEN,
  CLOSING,
  ABORTING,
  ENDED
}
