package io.proverb.core.connect;

import io.proverb.core.connection.ConnectionInfo;
import io.proverb.core.connection.Session;
import io.proverb.core.context.ProtocolBinding;
import io.proverb.core.context.ShardContext;
import io.proverb.core.status.Failure;
import io.proverb.core.status.Printable;
import io.proverb.core.tcp.TcpSocket;
import io.proverb.core.uri.Target;
import io.proverb.core.uri.UriSettings;
import io.proverb.plugin.ConnectionManager;
import io.proverb.plugin.TcpLink;
import io.proverb.plugin.TcpMarker;
import io.proverb.settings.Settings;
import io.proverb.verbs.Device;
import io.proverb.verbs.Rendezvous;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.NetworkChannel;
import java.nio.channels.SelectionKey;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What happens on a TCP connection once it is made: the plugin's handshake, or plain TCP. */
public final class TcpHandshake {
  private final ShardContext context;
  private final ConnectionInfo info;
  private final TcpSocket socket;
  private final long timeoutNs;
  private final Session.Outcome outcome;

  public TcpHandshake(
      ShardContext context,
      Target target,
      boolean accepted,
      TcpSocket socket,
      long timeoutNs,
      Session.Outcome outcome) {
    this.context = context;
    this.socket = socket;
    this.timeoutNs = timeoutNs;
    this.outcome = outcome;
    info =
        new ConnectionInfo(
            target.scheme(),
            context.instance.registry.settingsFor(target),
            accepted,
            socket::localAddress,
            socket.remoteAddress(),
            List.of(),
            context.drivers::providerOf,
            socket.channel().map(NetworkChannel.class::cast));
  }

  /**
   * The protocol's TCP option, if this process can use it and has an adapter that would make it
   * worth a peer's while.
   */
  public static @Nullable TcpMarker markerFor(
      ShardContext context, String scheme, Settings settings) {
    return context
        .instance
        .registry
        .markers
        .current(scheme)
        .map(revision -> revision.plugin)
        .filter(
            _ ->
                !context.drivers.directDevices(settings.get(UriSettings.PROVIDER), false).isEmpty())
        .filter(marker -> marker.problem().isEmpty())
        .orElse(null);
  }

  public void plain() {
    plain(Optional.empty());
  }

  private void plain(Optional<String> fallbackReason) {
    try {
      context.open(info, timeoutNs, outcome).establishTcp(socket, fallbackReason);
    } catch (IOException e) {
      refuse(e);
    }
  }

  /**
   * Goes on without the protocol, because the peer has not shown that it speaks it.
   *
   * @param obstacle why this end could not use the rendezvous, if that is so
   * @param remoteCause why the peer was not met through a connection manager, if that was tried
   */
  public void undiscovered(@Nullable String obstacle, @Nullable String remoteCause) {
    String cause = obstacle != null ? obstacle : context.drivers.localProblem().orElse(null);
    if (cause != null && context.instance.network.isLocal(info.remote().getAddress())) {
      fallBack("rendezvous-unusable", "this end cannot meet local peers: " + cause);
      return;
    }
    String directory = context.instance.settings.get(Rendezvous.DIRECTORY);
    String option =
        context
            .instance
            .registry
            .markers
            .current(info.scheme())
            .map(
                marker ->
                    markerFor(context, info.scheme(), info.settings()) != null
                        ? "it did not send the TCP option"
                        : "the TCP option is off here (proverb devices says why)")
            .orElse("the TCP option is not installed");
    fallBack(
        "peer-not-found",
        "the peer did not show that it speaks "
            + info.scheme()
            + ": it was not met "
            + (directory.isEmpty()
                ? "in this network namespace (no rendezvous directory is set)"
                : "in the rendezvous directory " + directory)
            + (remoteCause == null
                ? ""
                : " or through the connection manager (" + remoteCause + ")")
            + ", and "
            + option
            + "; if it does speak it, set discovery=assume on both ends");
  }

  private void fallBack(String code, String reason) {
    if (info.settings().get(UriSettings.FALLBACK)) {
      context.instance.fallbacks.record(info.scheme(), info.remote().getAddress(), code, reason);
      plain(Optional.of(Printable.of(reason)));
    } else {
      refuse(
          Failure.FALLBACK_FORBIDDEN.mark(new ConnectException("fallback=false, and " + reason)));
    }
  }

  private void refuse(IOException cause) {
    socket.resetOnClose();
    socket.close();
    outcome.failed(cause);
  }

  /** Hands the connection to the plugin. */
  public void speak(Evidence evidence) {
    context.withProtocol(
        info.scheme(),
        revision -> {
          try {
            Session session = context.open(info, timeoutNs, outcome);
            ProtocolBinding binding = context.assign(session, revision);
            var link = new Link(session, evidence);
            session.scope().onClose(link::onSessionEnded);
            session.attempt(
                () -> {
                  socket.watch(context.shard, _ -> link.onReady());
                  socket.interest(0);
                  if (info.accepted()) {
                    context.engineOf(binding).accept(session, link);
                  } else {
                    context.engineOf(binding).connect(session, link);
                  }
                });
          } catch (IOException e) {
            refuse(e);
          }
        },
        this::refuse);
  }

  private final class Link implements TcpLink {
    private final Session session;
    private final Evidence evidence;
    private @Nullable Runnable reader;
    private boolean givenUp;

    Link(Session session, Evidence evidence) {
      this.session = session;
      this.evidence = evidence;
    }

    void onReady() {
      if (reader != null) {
        session.scope().run(reader);
      }
    }

    void onSessionEnded() {
      reader = null;
      if (!givenUp) {
        socket.close();
      }
    }

    @Override
    public InetSocketAddress localAddress() {
      return socket.localAddress();
    }

    @Override
    public InetSocketAddress remoteAddress() {
      return socket.remoteAddress();
    }

    @Override
    public int localPrefixLength() {
      return context.instance.network.prefixLength(localAddress().getAddress());
    }

    @Override
    public List<Device> devices() {
      boolean local =
          evidence == Evidence.LOCAL
              || context.instance.network.isLocal(remoteAddress().getAddress());
      return context.drivers.directDevices(info.settings().get(UriSettings.PROVIDER), local);
    }

    @Override
    public Optional<ConnectionManager> connectionManager() {
      return evidence == Evidence.OPTION
          ? Optional.empty()
          : context
              .drivers
              .connectionManager(info.settings())
              .map(choice -> new ScopedManager(session.scope(), choice, socket));
    }

    @Override
    public boolean mayFallBack() {
      return info.settings().get(UriSettings.FALLBACK);
    }

    @Override
    public void onReadable(@Nullable Runnable handler) {
      if (!session.scope().isClosed()) {
        reader = handler;
        socket.interest(handler == null ? 0 : SelectionKey.OP_READ);
      }
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
      return ownSocket().read(target);
    }

    @Override
    public void send(ByteBuffer message) throws IOException {
      ownSocket().write(message);
      if (message.hasRemaining()) {
        throw new SocketException("the peer is not reading its handshake");
      }
    }

    /** After a fallback the bytes are the application's. */
    private TcpSocket ownSocket() throws ClosedChannelException {
      if (givenUp) {
        throw new ClosedChannelException();
      }
      return socket;
    }

    @Override
    public void fallBack(String reason) {
      fallBack("declined", reason);
    }

    @Override
    public void fallBack(String code, String reason) {
      if (!session.isHandshaking()) {
        return;
      }
      givenUp = true;
      session.giveUp();
      context.shard.task(() -> TcpHandshake.this.fallBack(code, Printable.of(reason))).request();
    }

    @Override
    public void resetOnClose() {
      if (!givenUp) {
        socket.resetOnClose();
      }
    }
  }
}
