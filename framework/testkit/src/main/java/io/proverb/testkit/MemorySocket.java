package io.proverb.testkit;

import io.proverb.core.shard.Shard;
import io.proverb.core.tcp.TcpSocket;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectionKey;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One end of a simulated TCP connection. What the peer wrote waits here, and is visible once it has
 * "arrived".
 */
final class MemorySocket implements TcpSocket {
  private static final int WINDOW = 64 << 10;

  private enum Stage {
    NEW,
    CONNECTING,
    REFUSED,
    CONNECTED,
    CLOSED
  }

  private enum Ending {
    NONE,
    FIN,
    RESET
  }

  boolean busy;

  private final MemoryTcp tcp;
  private final InetSocketAddress local;
  private final InetSocketAddress remote;
  private ByteBuffer incoming = ByteBuffer.allocate(0);
  private int arrived;
  private Ending endingSent = Ending.NONE;
  private Ending endingArrived = Ending.NONE;
  private Stage stage = Stage.NEW;
  private @Nullable MemorySocket peer;
  private @Nullable Shard shard;
  private IntConsumer handler = _ -> {};
  private int interest;
  private boolean resetOnClose;

  MemorySocket(MemoryTcp tcp, InetSocketAddress local, InetSocketAddress remote) {
    this.tcp = tcp;
    this.local = local;
    this.remote = remote;
  }

  boolean step() {
    if (stage == Stage.CONNECTING) {
      completeConnection();
      return true;
    }
    int inFlight = incoming.remaining() - arrived;
    boolean mayArrive = stage == Stage.CONNECTED && (inFlight > 0 || endingArrived != endingSent);
    int ready = readiness() & interest;
    if (mayArrive && (ready == 0 || tcp.random.nextBoolean())) {
      arrived += tcp.random.nextBoolean() ? inFlight : tcp.random.nextInt(inFlight + 1);
      endingArrived = inFlight == 0 ? endingSent : endingArrived;
      return true;
    }
    if (ready != 0 && shard != null) {
      shard.run(() -> handler.accept(ready));
      return true;
    }
    return false;
  }

  private void completeConnection() {
    Consumer<TcpSocket> listener = tcp.listenerAt(remote);
    stage = listener == null ? Stage.REFUSED : Stage.CONNECTED;
    if (listener != null) {
      var accepted = new MemorySocket(tcp, /* local= */ remote, /* remote= */ local);
      accepted.stage = Stage.CONNECTED;
      accepted.peer = this;
      peer = accepted;
      listener.accept(accepted);
    }
  }

  private int readiness() {
    return switch (stage) {
      case REFUSED -> SelectionKey.OP_CONNECT;
      case CONNECTED ->
          SelectionKey.OP_CONNECT
              | (arrived > 0 || endingArrived != Ending.NONE ? SelectionKey.OP_READ : 0)
              | (peer().incoming.remaining() < WINDOW || endingArrived == Ending.RESET
                  ? SelectionKey.OP_WRITE
                  : 0);
      default -> 0;
    };
  }

  @Override
  public void watch(Shard owner, IntConsumer newHandler) {
    shard = owner;
    handler = newHandler;
  }

  @Override
  public void interest(int operations) {
    interest = operations;
    tcp.markBusy(this);
  }

  @Override
  public void unwatch() {
    handler = _ -> {};
    interest = 0;
  }

  @Override
  public void bind(InetSocketAddress address) {
    // Every simulated socket has its port from the start.
  }

  @Override
  public boolean connect() throws IOException {
    if (stage == Stage.REFUSED) {
      throw new ConnectException("Connection refused");
    }
    if (stage == Stage.NEW) {
      stage = Stage.CONNECTING;
      tcp.markBusy(this);
    }
    return stage == Stage.CONNECTED;
  }

  @Override
  public InetSocketAddress localAddress() {
    return local;
  }

  @Override
  public InetSocketAddress remoteAddress() {
    return remote;
  }

  @Override
  public boolean optionAgreed() {
    return false;
  }

  @Override
  public int read(ByteBuffer target) throws IOException {
    if (arrived == 0) {
      requireUsable();
      return endingArrived == Ending.FIN ? -1 : 0;
    }
    int count = move(incoming, target, Math.min(arrived, target.remaining()));
    arrived -= count;
    tcp.markBusy(peer());
    return count;
  }

  @Override
  public int available() {
    return arrived;
  }

  @Override
  public int write(ByteBuffer source) throws IOException {
    requireUsable();
    MemorySocket other = peer();
    if (other.stage == Stage.CLOSED) {
      hear(Ending.RESET);
      return move(source, ByteBuffer.allocate(source.remaining()), source.remaining());
    }
    int count = Math.min(source.remaining(), WINDOW - other.incoming.remaining());
    ByteBuffer grown = ByteBuffer.allocate(other.incoming.remaining() + count).put(other.incoming);
    move(source, grown, count);
    other.incoming = grown.flip();
    tcp.markBusy(other);
    return count;
  }

  private static int move(ByteBuffer from, ByteBuffer to, int count) {
    to.put(from.slice(from.position(), count));
    from.position(from.position() + count);
    return count;
  }

  private void requireUsable() throws IOException {
    if (stage != Stage.CONNECTED) {
      throw new ClosedChannelException();
    }
    if (endingArrived == Ending.RESET) {
      throw new SocketException("Connection reset");
    }
  }

  private void hear(Ending ending) {
    endingSent = endingSent == Ending.RESET ? endingSent : ending;
    tcp.markBusy(this);
  }

  @Override
  public void shutdownOutput() {
    peer().hear(Ending.FIN);
  }

  @Override
  public void resetOnClose() {
    resetOnClose = true;
  }

  @Override
  public void close() {
    if (stage == Stage.CONNECTED) {
      peer().hear(resetOnClose || incoming.hasRemaining() ? Ending.RESET : Ending.FIN);
    }
    stage = Stage.CLOSED;
    handler = _ -> {};
  }

  private MemorySocket peer() {
    return Objects.requireNonNull(peer);
  }
}
