package io.proverb.smcr.stream;

import io.proverb.plugin.Scope;
import io.proverb.plugin.TcpLink;
import io.proverb.verbs.Timer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;

/**
 * Watches the idle TCP connection under an established stream. Its end is never the stream's end,
 * since a FIN can overtake the last CDCs, but it is a reason to check on the peer.
 */
public final class TcpWatch {
  private static final long TEST_DELAY_NS = TimeUnit.MILLISECONDS.toNanos(100);

  private final TcpLink tcp;
  private final Established stream;
  private final long patienceNs;
  private final Timer timer;
  private boolean tested;

  public TcpWatch(Scope scope, TcpLink tcp, Established stream, long patienceNs) {
    this.tcp = tcp;
    this.stream = stream;
    this.patienceNs = patienceNs;
    timer = scope.timer(this::onTimer);
  }

  /**
   * Once both ends are known to be past the handshake, the connection has nothing left to deliver.
   * A reset then spares the port its minute in TIME-WAIT, which would limit the rate of connects.
   */
  public void skipTimeWait() {
    if (stream.hasHeard()) {
      tcp.resetOnClose();
    }
  }

  public void onReadable() {
    int count;
    try {
      count = tcp.read(ByteBuffer.allocate(1));
    } catch (IOException _) {
      count = -1;
    }
    if (count != 0) {
      tcp.onReadable(null);
    }
    if (count > 0) {
      tcp.resetOnClose();
      stream.reset(
          "Connection reset: the peer declined SMC-R after this end had started to use it");
    } else if (count < 0) {
      timer.schedule(TEST_DELAY_NS);
    }
  }

  /** A peer whose handshake failed has no token to abort with, and can only close the socket. */
  private void onTimer() {
    if (!tested) {
      tested = true;
      stream.testLink();
      timer.schedule(2 * patienceNs);
    } else if (!stream.hasHeard()) {
      stream.reset("Connection reset: the peer gave the connection up during the SMC-R handshake");
    }
  }
}
