package io.proverb.core.discovery;

import io.proverb.core.shard.Shard;
import io.proverb.verbs.Rendezvous;
import io.proverb.verbs.Timer;
import io.proverb.verbs.VerbsException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** The client's side of an {@link DiscoveryMessage}. */
public final class DiscoveryClient implements Rendezvous.LineHandler {
  /** A server that has not accepted by then is taken to be another one with an equal address. */
  private static final long CONFIRMATION_NS = TimeUnit.SECONDS.toNanos(5);

  private final Runnable onProgress;
  private final Timer patience;
  private final Rendezvous.Line line;
  private Stage stage = Stage.REGISTERING;
  private Optional<String> refusal = Optional.empty();

  /** A way to the server: the local rendezvous, or a channel to another host. */
  public interface Caller {
    /** Opens a line. */
    Rendezvous.Line call(Rendezvous.LineHandler handler) throws VerbsException;
  }

  /** How far the introduction has come. */
  public enum Stage {
    /** The TCP connection must wait. */
    REGISTERING,
    /** The TCP connection may be made. */
    REGISTERED,
    /** The server has accepted that very connection, and speaks the protocol on it. */
    CONFIRMED,
    /** The server will treat the connection as plain TCP, if it gets it at all. */
    REFUSED
  }

  /**
   * Opens a line to the server.
   *
   * @throws VerbsException if no local process listens there
   */
  public DiscoveryClient(Shard shard, Caller caller, Runnable onProgress) throws VerbsException {
    this.onProgress = onProgress;
    line = caller.call(this);
    patience = shard.timer(() -> line.send(new byte[] {DiscoveryMessage.WITHDRAW}));
  }

  /** Announces a socket that is bound and not yet connected. */
  public void register(InetSocketAddress local, InetSocketAddress remote) {
    line.send(new DiscoveryMessage(local, remote).encode());
  }

  /** Says that the TCP connection is made, so the confirmation is due. */
  public void onConnected() {
    if (stage == Stage.REGISTERED) {
      patience.schedule(CONFIRMATION_NS);
    }
  }

  /**
   * How far the introduction has come.
   *
   * @throws ConnectException if the server has turned the connection away
   */
  public Stage stage() throws ConnectException {
    if (refusal.isPresent()) {
      throw new ConnectException("the listener refused: " + refusal.get());
    }
    return stage;
  }

  @Override
  public void onMessage(byte[] message) {
    if (stage == Stage.REGISTERING && DiscoveryMessage.is(message, DiscoveryMessage.REGISTERED)) {
      stage = Stage.REGISTERED;
      onProgress.run();
    } else {
      refusal = DiscoveryMessage.reasonForTurningAway(message);
      settle(
          stage == Stage.REGISTERED && DiscoveryMessage.is(message, DiscoveryMessage.CONFIRMED)
              ? Stage.CONFIRMED
              : Stage.REFUSED);
    }
  }

  @Override
  public void onEnded() {
    settle(Stage.REFUSED);
  }

  private void settle(Stage verdict) {
    stage = verdict;
    close();
    onProgress.run();
  }

  /** Hangs up. */
  public void close() {
    patience.cancel();
    line.close();
  }
}
