package io.proverb.core.connection;

import io.proverb.Connection;
import io.proverb.TransportPath;
import io.proverb.core.poll.EventSource;
import io.proverb.core.resource.ResourceTracker;
import io.proverb.core.resource.RevocableScope;
import io.proverb.core.shard.PollDemand;
import io.proverb.core.shard.Shard;
import io.proverb.core.shard.Signal;
import io.proverb.core.status.StatusRow;
import io.proverb.core.tcp.TcpSocket;
import io.proverb.core.uri.UriSettings;
import io.proverb.plugin.Endpoint;
import io.proverb.plugin.MessageTransport;
import io.proverb.plugin.StreamTransport;
import io.proverb.plugin.Transport;
import io.proverb.settings.Settings;
import io.proverb.verbs.Capability;
import io.proverb.verbs.Device;
import io.proverb.verbs.Timer;
import java.io.IOException;
import java.net.SocketException;
import java.nio.channels.ClosedChannelException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One connection's life, from handshake to end. It is the plugin's {@link Endpoint}, and the only
 * thing through which the application's handle reaches the plugin, so ending it frees the plugin.
 */
public final class Session implements Endpoint {
  private static final long ABORT_GRACE_NS = TimeUnit.SECONDS.toNanos(1);

  /** Hears how a handshake went, exactly once. */
  public interface Outcome {
    /** Takes over the new connection. */
    void established(Connection connection);

    /** There will be no connection. */
    void failed(IOException cause);
  }

  /** A plugin's code that may fail in either way. */
  public interface Step {
    /** Runs it. */
    void run() throws IOException;
  }

  final Shard shard;
  final ResourceTracker resources;
  final SessionServices services;
  final ConnectionInfo info;
  final Signal readable;
  final Signal writable;
  final Signal transferDone;
  final EventSource events;
  final Delivery delivery;

  /** Whether something waits for threads to stop using the transport. They then {@link #resume}. */
  volatile boolean heldBack;

  private final RevocableScope scope;
  private final SessionReport report;
  private final Timer deadline;
  private final PollDemand demand;
  private final ResourceTracker.Pin allMemory = _ -> true;
  private volatile State state = State.HANDSHAKE;
  private volatile @Nullable IOException failure;
  private volatile boolean closedLocally;
  private volatile boolean writeCameUpShort;
  private @Nullable Outcome outcome;
  private @Nullable DataPath data;
  private @Nullable DirectPlacement placement;
  private boolean closeDue;
  private boolean delivered;
  private boolean pinned;

  /** Starts a handshake, which has until {@code timeoutNs} from now. */
  public Session(
      Shard shard,
      ResourceTracker resources,
      SessionServices services,
      ConnectionInfo info,
      long timeoutNs,
      Outcome outcome) {
    this.shard = shard;
    this.resources = resources;
    this.services = services;
    this.info = info;
    this.outcome = outcome;
    readable = new Signal(shard);
    writable = new Signal(shard);
    transferDone = new Signal(shard);
    events = new EventSource(shard);
    delivery = new Delivery(services);
    scope = resources.open("the " + info.scheme() + " plugin", this::fail);
    scope.keepWhile(this::holdsMemory);
    scope.onClose(this::onReleased);
    report = new SessionReport(info, scope.metrics("connection", info.name()), resources.ledger);
    deadline = scope.timer(this::onDeadline);
    deadline.schedule(timeoutNs);
    demand = new PollDemand(shard, () -> state != State.OPEN && state != State.ENDED && !delivered);
    moveTo(State.HANDSHAKE);
  }

  /** Runs a plugin's step of the handshake, and fails the session if it throws. */
  public void attempt(Step step) {
    scope.run(
        () -> {
          try {
            step.run();
          } catch (IOException e) {
            fail(e);
          }
        });
  }

  @Override
  public Settings settings() {
    return info.settings();
  }

  @Override
  public RevocableScope scope() {
    return scope;
  }

  @Override
  public StatusRow metrics() {
    return report.row;
  }

  @Override
  public void note(String text) {
    report.note(text);
  }

  @Override
  public void establish(
      Transport transport, Device device, String version, Map<String, String> negotiated) {
    if (outcome == null) {
      return;
    }
    TransportPath path = report.pathOver(device, version, negotiated);
    switch (transport) {
      case StreamTransport stream -> establish(StreamPath.of(this, stream), path);
      case MessageTransport messages -> {
        var carrier = new MessagePath(this, messages);
        placement =
            new DirectPlacement(this, resources, carrier.pieces, messages.placement().orElse(null));
        boolean invalidates = device.capabilities().contains(Capability.REMOTE_INVALIDATION);
        open(carrier, new MessageHandle(this, path, carrier, placement, invalidates));
      }
    }
  }

  /** Establishes plain TCP over a connected socket, which it takes over. */
  public void establishTcp(TcpSocket socket, Optional<String> fallbackReason) {
    scope.onClose(socket::close);
    attempt(() -> establish(new TcpPath(this, socket), SessionReport.pathOverTcp(fallbackReason)));
  }

  private void establish(StreamPath stream, TransportPath path) {
    open(stream, new StreamHandle(this, path, stream));
  }

  private void open(DataPath carrier, Connection connection) {
    Outcome listener = Objects.requireNonNull(outcome);
    data = carrier;
    outcome = null;
    deadline.cancel();
    moveTo(State.OPEN);
    report.onOpen(connection.path(), carrier);
    // The plugin is still on the stack, and whoever takes the connection may close it at once.
    shard.task(() -> listener.established(connection)).request();
  }

  /** Whether the handshake is still going on. */
  public boolean isHandshaking() {
    return state == State.HANDSHAKE;
  }

  /** Ends the handshake without a word to whoever waits for it: another session takes over. */
  public void giveUp() {
    outcome = null;
    finish();
  }

  @Override
  public void enter(Runnable action) {
    shard.enter();
    try {
      scope.run(action);
    } finally {
      shard.leave();
    }
  }

  @Override
  public void signalReadable() {
    readable.raise();
    events.fire(EventSource.READABLE);
    if (data != null) {
      data.wakeReader();
    }
  }

  @Override
  public void signalWritable() {
    writable.raise();
    if (writeCameUpShort) {
      writeCameUpShort = false;
      events.fire(EventSource.WRITABLE);
    }
    if (data != null) {
      data.wakeWriter();
    }
  }

  @Override
  public void signalInvalidated(int remoteKey) {
    if (placement != null) {
      placement.onInvalidated(remoteKey);
    }
  }

  @Override
  public void signalDelivered() {
    if (state == State.CLOSING) {
      delivered = true;
      deadline.cancel();
      delivery.end();
    }
  }

  void signalTransferDone() {
    transferDone.raise();
    events.fire(EventSource.TRANSFER_DONE);
  }

  /** Has the next {@link #signalWritable} reach the event loop. Any thread may call this. */
  void noteShortWrite() {
    writeCameUpShort = true;
  }

  /** Whether a write has come up short, and no room has been signalled since. */
  boolean awaitsRoom() {
    return writeCameUpShort;
  }

  @Override
  public void finish() {
    delivered |= state == State.CLOSING;
    report.onEnd(null, undelivered());
    fail(
        closedLocally
            ? new ClosedChannelException()
            : new SocketException("the connection has ended"));
  }

  @Override
  public void fail(IOException cause) {
    if (state == State.ENDED) {
      return;
    }
    noteEnd(cause);
    moveTo(State.ENDED);
    wakeAll();
    scope.close();
    if (placement != null) {
      placement.onEnded(cause);
    }
    if (closedLocally) {
      delivery.end();
    }
    Outcome listener = outcome;
    outcome = null;
    if (listener != null) {
      shard.task(() -> listener.failed(cause)).request();
    }
  }

  private void noteEnd(IOException cause) {
    if (failure == null && !closedLocally) {
      failure = cause;
    }
    long dropped = undelivered();
    // A peer that resets a connection which was closed with all delivered has done no harm.
    report.onEnd(closedLocally && dropped == 0 ? null : cause, dropped);
    delivery.dropped(dropped, report.row.name(), cause, shard.now());
  }

  /** The application is done with the connection; or, during the handshake, no longer wants it. */
  public void close() {
    closedLocally = true;
    failure = null; // Its stack trace may hold a plugin's classes.
    events.close();
    if (placement != null) {
      placement.closeBuffers();
    }
    if (state == State.HANDSHAKE) {
      fail(new ClosedChannelException());
    } else if (state == State.OPEN) {
      moveTo(State.CLOSING);
      wakeAll();
      if (settings().isSet(UriSettings.LINGER)) {
        deadline.schedule(settings().get(UriSettings.LINGER).toNanos());
      }
      closeDue = true;
      resume();
    } else if (state == State.ENDED) {
      delivery.end();
    }
  }

  /** Tells the peer, through the plugin, and the application, through {@code cause}. */
  public void abort(IOException cause) {
    if (state == State.HANDSHAKE) {
      fail(cause);
    } else if (state == State.OPEN || state == State.CLOSING) {
      noteEnd(cause);
      moveTo(State.ABORTING);
      closeDue = false;
      wakeAll();
      deadline.schedule(ABORT_GRACE_NS);
      scope.run(Objects.requireNonNull(data)::abort);
    }
  }

  /** See {@link io.proverb.Proverb#finishForExit}. */
  public void finishForExit() {
    if (state == State.OPEN) {
      scope.run(Objects.requireNonNull(data)::finishForExit);
    }
  }

  /** Does what had to wait for threads that were using the transport, if they have stopped. */
  void resume() {
    DataPath carrier = data;
    heldBack = false;
    if (scope.isClosed()) {
      scope.close();
    } else if (carrier != null) {
      scope.run(carrier::resume);
      if (closeDue && !isInUse()) {
        closeDue = false;
        scope.run(carrier::close);
      }
    }
  }

  private boolean isInUse() {
    return data != null && holdsBack(data::isInUse);
  }

  /** Asks whether something is in use. If so, its last user is sure to {@link #resume}. */
  boolean holdsBack(BooleanSupplier inUse) {
    boolean before = heldBack;
    heldBack = true;
    boolean used = inUse.getAsBoolean();
    heldBack = before || used;
    return used;
  }

  private boolean holdsMemory() {
    if (state != State.ENDED) { // The plugin closed the scope itself.
      finish();
      return true;
    }
    boolean used = isInUse();
    if (used && !pinned) {
      pinned = true;
      resources.pin(allMemory);
    }
    return used;
  }

  private void onReleased() {
    report.onReleased();
    if (data != null) {
      data.detach();
      data = null;
    }
    if (pinned) {
      resources.unpin(allMemory);
    }
  }

  private void onDeadline() {
    switch (state) {
      case HANDSHAKE -> fail(info.handshakeTimeout());
      case CLOSING -> abort(info.lingerTimeout());
      default -> finish();
    }
  }

  private void moveTo(State next) {
    state = next;
    report.onState(next);
    if (next != State.OPEN && next != State.ENDED) {
      demand.raise();
    }
  }

  private void wakeAll() {
    signalReadable();
    noteShortWrite();
    signalWritable();
    signalTransferDone();
  }

  /** The bytes that were accepted and still depend on this process. */
  long undelivered() {
    try {
      return data == null || delivered || (state != State.OPEN && state != State.CLOSING)
          ? 0
          : data.undelivered();
    } catch (RuntimeException | LinkageError _) {
      return 0; // A broken plugin is being ended, and cannot say.
    }
  }

  /** Whether the process could end without a loss, or a cut where a clean end is due. */
  boolean isFlushed() {
    return state == State.CLOSING ? delivered : undelivered() == 0;
  }

  /** Whether the application may use the connection. Any thread may ask. */
  boolean isOpen() {
    return state == State.OPEN;
  }

  /** Throws unless {@link #isOpen}. */
  void requireOpen() throws IOException {
    if (state != State.OPEN) {
      IOException cause = failure;
      throw cause != null ? cause : new ClosedChannelException();
    }
  }

  /** From any thread, reports that the plugin threw, and returns what the application is told. */
  IOException fault(Throwable fault) {
    return shard.get(() -> scope.fault(fault));
  }

  boolean isClosedLocally() {
    return closedLocally;
  }
}
