package io.proverb.core.discovery;

import io.proverb.plugin.Scope;
import io.proverb.verbs.ConnectionId;
import io.proverb.verbs.LinkType;
import io.proverb.verbs.Rendezvous;
import io.proverb.verbs.Route;
import io.proverb.verbs.Timer;
import io.proverb.verbs.VerbsException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Carries the lines of a rendezvous between two hosts, all on one managed connection. The ends
 * first exchange a greeting that names the protocol. After it, a frame is a line's number and a
 * message, and a number alone hangs that line up. The client numbers its lines upwards from 1.
 */
final class LineChannel implements FrameQueue.Listener {
  private static final int MAX_LINES = 1 << 14;

  /** The user of one end. */
  interface Owner {
    /** The peer has shown that it is Proverb, and serves the protocol. */
    void onGreeted();

    /** The handler of a line that the peer has opened, or null to hang up. */
    Rendezvous.@Nullable LineHandler onCall(Rendezvous.Line line);

    /** The channel has failed or is idle. The owner closes its scope. */
    void end(String cause);
  }

  private final Owner owner;
  private final ByteBuffer greeting;
  private final boolean greetsFirst;
  private final long idleNs;
  private final Timer idle;
  private final Map<Long, Rendezvous.LineHandler> lines = new LinkedHashMap<>();
  private final FrameQueue frames;
  private long lastNumber;
  private boolean greeted;
  private String cause = "it was closed";

  /**
   * Connects or accepts. The channel ends with its scope.
   *
   * @param idleNs how long the channel may be silent
   */
  LineChannel(Scope scope, ConnectionId connection, String scheme, long idleNs, Owner owner)
      throws VerbsException {

    this.owner = owner;
    this.idleNs = idleNs;
    greeting = StandardCharsets.UTF_8.encode("Proverb discovery 1 " + scheme);
    // A client says nothing to what may be another RDMA service. An iWARP client has to start, and
    // has had its port from the listener.
    greetsFirst = connection instanceof Route == (connection.device().linkType() == LinkType.IWARP);
    idle = scope.timer(() -> onEnded("it was idle"));
    frames = new FrameQueue(scope, connection, this);
    scope.onClose(this::onScopeClosed);
  }

  @Override
  public void onEstablished() {
    if (greetsFirst) {
      frames.send(greeting.duplicate());
    }
  }

  /** Opens a line. One that the channel's end cuts hears {@link DiscoveryMessage#turnedAway}. */
  Rendezvous.Line call(Rendezvous.LineHandler handler) {
    idle.schedule(idleNs);
    lines.put(++lastNumber, handler);
    return new Line(lastNumber);
  }

  @Override
  public void onFrame(ByteBuffer frame) {
    idle.schedule(idleNs);
    if (greeted && frame.remaining() >= Long.BYTES) {
      long number = frame.getLong();
      byte[] message = new byte[frame.remaining()];
      frame.get(message);
      onMessage(number, message);
    } else if (!greeted && frame.equals(greeting)) {
      greeted = true;
      if (!greetsFirst) {
        frames.send(greeting.duplicate());
      }
      owner.onGreeted();
    } else {
      onEnded("another RDMA service has that port");
    }
  }

  private void onMessage(long number, byte[] message) {
    if (number > lastNumber && message.length > 0) {
      lastNumber = number;
      Rendezvous.LineHandler opened =
          lines.size() < MAX_LINES ? owner.onCall(new Line(number)) : null;
      if (opened == null) {
        send(number, new byte[0]);
        return;
      }
      lines.put(number, opened);
    }
    Rendezvous.LineHandler handler = message.length == 0 ? lines.remove(number) : lines.get(number);
    if (handler != null && message.length == 0) {
      handler.onEnded();
    } else if (handler != null) {
      handler.onMessage(message);
    }
  }

  private void send(long number, byte[] message) {
    frames.send(
        ByteBuffer.allocate(Long.BYTES + message.length).putLong(number).put(message).flip());
  }

  @Override
  public void onEnded(String why) {
    cause = why;
    owner.end(why);
  }

  /** What the other end decided is unknown now, so neither may go on as if it had hung up. */
  private void onScopeClosed() {
    List<Rendezvous.LineHandler> cut = List.copyOf(lines.values());
    lines.clear();

    byte[] verdict = DiscoveryMessage.turnedAway("the RDMA connection to it ended: " + cause);
    cut.forEach(handler -> handler.onMessage(verdict));
  }

  private final class Line implements Rendezvous.Line {
    private final long number;

    Line(long number) {
      this.number = number;
    }

    @Override
    public void send(byte[] message) {
      if (lines.containsKey(number)) {
        LineChannel.this.send(number, message);
      }
    }

    @Override
    public void close() {
      if (lines.remove(number) != null) {
        LineChannel.this.send(number, new byte[0]);
      }
    }
  }
}
