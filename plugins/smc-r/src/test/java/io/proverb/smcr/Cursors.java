package io.proverb.smcr;

/** How the cursors travel between two Proverb ends, which is up to their devices. */
enum Cursors {
  /** In CDC messages, as on an adapter. */
  MESSAGES,
  /** In words beside the rings, as on {@code shm}. */
  SHARED
}
