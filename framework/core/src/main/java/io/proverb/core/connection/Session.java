package io.proverb.core.connection;

import io.proverb.Connection;
import io.proverb.TransportPath;
import io.proverb.core.resource.ResourceTracker;
import io.proverb.core.resource.RevocableScope;
import io.proverb.core.shard.Shard;
import io.proverb.core.shard.Signal;
import io.proverb.core.status.Printable;
import io.proverb.core.status.StatusRow;
import io.proverb.core.uri.UriSettings;
import io.proverb.plugin.Endpoint;
import io.proverb.plugin.MessageTransport;
import io.proverb.plugin.StreamTransport;
import io.proverb.plugin.Transport;
import io.proverb.settings.Settings;
import io.proverb.settings.Units;
import io.proverb.verbs.Device;
import io.proverb.verbs.Timer;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One connection's life, from handshake to end. It is the plugin's {@link Endpoint}, and the only
 * thing through which the application's handle reaches the plugin, so ending it frees the plugin.
 */
public final class Session implements Endpoint {
  private static final long ABORT_GRACE_NS = TimeUnit.SECONDS.toNanos(1);

  private enum State {
    HANDSHAKE,
    OPEN,
    CLOSING,
    ABORTING,
    ENDED
  }

  /** Hears how a handshake went, exactly once. */
  public interface Outcome {
    /** Takes over the new connection. */
    void established(Connection connection);

    /** There will be no connection. */
    void failed(IOException cause);
  }

  final Shard shard;
  final Signal readable = new Signal();
  final Signal writable = new Signal();
  final Signal transferDone = new Signal();
  final Subscription.Slot events = new Subscription.Slot();

  private final ResourceTracker resources;
  private final ConnectionInfo info;
  private final RevocableScope scope;
  private final StatusRow row;
  private final Timer deadline;
  private final List<String> notes;
  private State state = State.HANDSHAKE;
  private @Nullable Outcome outcome;
  private @Nullable Transport transport;
  private @Nullable DirectPlacement placement;
  private @Nullable IOException failure;
  private boolean closedLocally;
  private boolean writeCameUpShort;

  /** Starts a handshake, which has until {@code timeoutNs} from now. */
  public Session(
      Shard shard,
      ResourceTracker resources,
      ConnectionInfo info,
      long timeoutNs,
      Outcome outcome) {
    this.shard = shard;
    this.resources = resources;
    this.info = info;
    this.outcome = outcome;
    notes = new ArrayList<>(info.notes());
    scope = resources.open("the " + info.scheme() + " plugin", this::fail);
    row = scope.metrics("connection", name());
    deadline = scope.timer(this::onDeadline);
    deadline.schedule(timeoutNs);
    moveTo(State.HANDSHAKE);
  }

  /** A plugin's code that may fail in either way. */
  public interface Step {
    /** Runs it. */
    void run() throws IOException;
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
    return row;
  }

  @Override
  public void note(String text) {
    notes.add(Printable.of(text));
    row.attribute("notes", String.join("; ", notes));
  }

  @Override
  public void establish(
      Transport newTransport, Device device, String version, Map<String, String> negotiated) {
    Map<String, String> printable = new HashMap<>();
    negotiated.forEach((key, value) -> printable.put(key, Printable.of(value)));
    establish(
        newTransport,
        new TransportPath(
            info.scheme(),
            version,
            info.providerOf().apply(device),
            device.name(),
            printable,
            notes,
            Optional.empty()));
  }

  /** Hands the connection to the application. */
  public void establish(Transport newTransport, TransportPath path) {
    Outcome listener = outcome;
    if (listener == null) {
      return;
    }
    Connection connection =
        switch (newTransport) {
          case StreamTransport _ -> new StreamHandle(this, path);
          case MessageTransport messages -> {
            placement = new DirectPlacement(this, resources, messages.placement().orElse(null));
            yield new MessageHandle(this, path, messages, placement);
          }
        };
    transport = newTransport;
    outcome = null;
    deadline.cancel();
    moveTo(State.OPEN);
    row.rename(name());
    row.attribute("path", path.toString());
    row.attribute("protocol", path.protocol());
    row.attribute("provider", path.provider());
    path.negotiated().forEach(row::attribute);
    if (!path.notes().isEmpty()) {
      row.attribute("notes", String.join("; ", path.notes()));
    }
    // The plugin is still on the stack, and whoever takes the connection may close it at once.
    shard.task(() -> listener.established(connection)).request();
  }

  /** Whether the handshake is still going on. */
  public boolean isHandshaking() {
    return state == State.HANDSHAKE;
  }

  /**
   * Ends the handshake without a word to whoever waits for it, because another session takes over.
   */
  public void giveUp() {
    outcome = null;
    finish();
  }

  @Override
  public void signalReadable() {
    readable.raise();
    events.fire(Subscription.READABLE);
  }

  @Override
  public void signalWritable() {
    writable.raise();
    if (writeCameUpShort) {
      writeCameUpShort = false;
      events.fire(Subscription.WRITABLE);
    }
  }

  @Override
  public void signalInvalidated(int remoteKey) {
    if (placement != null) {
      placement.onInvalidated(remoteKey);
    }
  }

  void signalTransferDone() {
    transferDone.raise();
    events.fire(Subscription.TRANSFER_DONE);
  }

  void noteShortWrite() {
    writeCameUpShort = true;
  }

  @Override
  public void finish() {
    fail(new SocketException("the connection has ended"));
  }

  @Override
  public void fail(IOException cause) {
    if (state == State.ENDED) {
      return;
    }
    moveTo(State.ENDED);
    transport = null;
    if (failure == null && !closedLocally) {
      failure = cause;
    }
    scope.close();
    if (placement != null) {
      placement.onEnded(cause);
    }
    wakeAll();
    Outcome listener = outcome;
    outcome = null;
    if (listener != null) {
      shard.task(() -> listener.failed(cause)).request();
    }
  }

  /** The application is done with the connection; or, during the handshake, no longer wants it. */
  public void close() {
    closedLocally = true;
    failure = null; // Its stack trace may hold a plugin's classes.
    events.clear();
    if (placement != null) {
      placement.closeBuffers();
    }
    wakeAll();
    if (state == State.HANDSHAKE) {
      fail(new ClosedChannelException());
    } else if (state == State.OPEN) {
      moveTo(State.CLOSING);
      deadline.schedule(settings().get(UriSettings.LINGER).toNanos());
      scope.run(Objects.requireNonNull(transport)::close);
    }
  }

  /** Tells the peer, through the plugin, and the application, through {@code cause}. */
  public void abort(IOException cause) {
    if (state == State.HANDSHAKE) {
      fail(cause);
    } else if (state == State.OPEN || state == State.CLOSING) {
      moveTo(State.ABORTING);
      failure = closedLocally ? null : cause;
      wakeAll();
      deadline.schedule(ABORT_GRACE_NS);
      scope.run(Objects.requireNonNull(transport)::abort);
    }
  }

  private void onDeadline() {
    switch (state) {
      case HANDSHAKE ->
          fail(
              new SocketTimeoutException(
                  "the "
                      + info.scheme()
                      + " handshake did not finish within connect-timeout="
                      + Units.formatDuration(settings().get(UriSettings.CONNECT_TIMEOUT))));
      case CLOSING -> abort(new SocketTimeoutException("linger ran out"));
      default -> finish();
    }
  }

  private void moveTo(State next) {
    state = next;
    row.attribute("state", next.name().toLowerCase(Locale.ROOT));
  }

  private void wakeAll() {
    signalReadable();
    noteShortWrite();
    signalWritable();
    signalTransferDone();
  }

  /** The transport of a connection that the application may still use. */
  Transport transport() throws IOException {
    Transport current = transport;
    if (state != State.OPEN || current == null) {
      throw failure != null ? failure : new ClosedChannelException();
    }
    return current;
  }

  /** Waits for a signal, or throws if the wait may not go on. Returns the time that is left. */
  long await(Signal signal, long leftNs, String what) throws InterruptedIOException {
    return Waits.await(shard, signal, leftNs, what);
  }

  /** Notes a call that may wait. */
  void onBlockingCall(boolean reads) {
    (reads ? readable : writable).onCall();
    shard.pacer().onBlockingCall(reads);
  }

  /** Lets a caller that will not wait poll once. An event loop polls for its connections itself. */
  void assist() {
    shard.pacer().assist(events.isEmpty());
  }

  boolean isClosedLocally() {
    return closedLocally;
  }

  ConnectionInfo info() {
    return info;
  }

  private String name() {
    return Printable.address(info.local().get())
        + (info.accepted() ? " <- " : " -> ")
        + Printable.address(info.remote());
  }
}
