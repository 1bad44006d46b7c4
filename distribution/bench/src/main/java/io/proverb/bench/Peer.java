package io.proverb.bench;

import java.util.Locale;

/** What is measured. */
enum Peer {
  /** SMC-R on shm. */
  SMC_R,
  /** The same with work requests in place of shared cursors, as on an adapter. */
  SMC_R_WR,
  /** SMB Direct on shm. */
  SMBDIRECT,
  /** SMB Direct on iWARP over loopback. */
  IWARP,
  AERON,
  UCX,
  TCP,
  /** TCP that polls where {@link #TCP} blocks. */
  TCP_SPIN,
  UNIX,
  /** A copy within one thread. */
  COPY;

  boolean isProverb() {
    return this == SMC_R || this == SMC_R_WR || this == SMBDIRECT || this == IWARP;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
