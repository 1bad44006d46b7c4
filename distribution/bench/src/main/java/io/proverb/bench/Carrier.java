package io.proverb.bench;

import java.io.Closeable;
import java.io.IOException;

/** How one peer makes links. */
interface Carrier extends Closeable {
  /** Starts to listen, and returns the address. */
  String listen() throws IOException;

  Link accept() throws IOException;

  Link connect(String address) throws IOException;

  static Carrier of(Peer peer) {
    return switch (peer) {
      case SMC_R -> new ProverbCarrier("smc-r", "shm", "");
      case SMC_R_WR -> new ProverbCarrier("smc-r", "shm", "&shared-cursors=false");
      case SMBDIRECT -> new ProverbCarrier("smbdirect", "shm", "");
      case IWARP -> new ProverbCarrier("smbdirect", "iwarp", "");
      case AERON -> new AeronCarrier();
      case TCP, TCP_SPIN, UNIX -> new SocketCarrier(peer);
      case UCX, COPY -> throw new IllegalArgumentException(peer + " makes no links");
    };
  }
}
