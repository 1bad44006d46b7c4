package io.proverb.core.discovery;

import io.proverb.core.resource.ResourceTracker;
import io.proverb.core.resource.RevocableScope;
import io.proverb.core.shard.Shard;
import io.proverb.core.status.Printable;
import io.proverb.core.tcp.Network;
import io.proverb.plugin.Scope;
import io.proverb.verbs.Acceptor;
import io.proverb.verbs.ConnectRequest;
import io.proverb.verbs.Device;
import io.proverb.verbs.Gid;
import io.proverb.verbs.GidEntry;
import io.proverb.verbs.LinkType;
import io.proverb.verbs.Port;
import io.proverb.verbs.Rendezvous;
import io.proverb.verbs.Timer;
import io.proverb.verbs.VerbsException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes lines from clients on other hosts, through the connection manager. On RoCE and InfiniBand
 * that has ports of its own, and this listens on the one with the TCP port's number.
 */
public final class RemotePublisher implements Acceptor {
  private static final Logger LOG = LoggerFactory.getLogger(RemotePublisher.class);
  private static final int MAX_CHANNELS = 1 << 14;
  private static final long GREETING_NS = TimeUnit.SECONDS.toNanos(10);

  /** Far longer than a client keeps a channel, so that this ends only those of dead hosts. */
  private static final long IDLE_NS = TimeUnit.MINUTES.toNanos(10);

  private final RevocableScope scope;
  private final CmChoice choice;
  private final String scheme;
  private final InetSocketAddress address;
  private final Function<Rendezvous.Line, Rendezvous.LineHandler> onCall;
  private int channels;

  /** Starts to listen for the clients of a TCP listener. */
  public RemotePublisher(
      Shard shard,
      ResourceTracker resources,
      Network network,
      CmChoice choice,
      String scheme,
      InetSocketAddress address,
      Function<Rendezvous.Line, Rendezvous.LineHandler> onCall)
      throws IOException {
    this.choice = choice;
    this.scheme = scheme;
    this.address = address;
    this.onCall = onCall;
    scope = resources.open("discovery", _ -> {});
    try {
      if (!choice.has(kind -> kind == LinkType.IWARP)) {
        listen(address);
        return;
      }
      // A wildcard would have an iWARP adapter take the TCP port away.
      for (InetAddress roce : roceAddresses()) {
        listen(new InetSocketAddress(roce, address.getPort()));
      }
      if (choice.named()) {
        int port = listen(new InetSocketAddress(address.getAddress(), 0)).address().getPort();
        PortLookup.serve(scope, shard, network, address, port);
      }
    } catch (IOException | RuntimeException e) {
      scope.close();
      throw e;
    }
  }

  private Set<InetAddress> roceAddresses() throws UnknownHostException {
    Set<InetAddress> found = new LinkedHashSet<>();
    for (Device device : choice.driver().devices()) {
      for (Port port : device.linkType() == LinkType.ROCE ? device.ports() : List.<Port>of()) {
        for (GidEntry entry : port.gids()) {
          Gid gid = entry.gid();
          found.add(
              InetAddress.getByAddress(
                  ByteBuffer.allocate(16).putLong(gid.high()).putLong(gid.low()).array()));
        }
      }
    }
    InetAddress wanted = address.getAddress();
    found.removeIf(
        each -> each.isLinkLocalAddress() || !(wanted.isAnyLocalAddress() || wanted.equals(each)));
    return found;
  }

  private Acceptor listen(InetSocketAddress at) throws VerbsException {
    Acceptor acceptor = choice.driver().listen(at, choice.settings(), this::onRequest);
    scope.onClose(acceptor::close);
    return acceptor;
  }

  private void onRequest(ConnectRequest request) {
    if (channels == MAX_CHANNELS) {
      request.reject("the listener has " + MAX_CHANNELS + " discovery channels");
      return;
    }
    channels++;
    Scope own = scope.child(_ -> {});
    own.onClose(() -> channels--);
    own.onClose(request::close);
    var client = new Client(own, request.remoteAddress().getAddress());
    try {
      new LineChannel(own, request, scheme, IDLE_NS, client);
    } catch (VerbsException e) {
      LOG.warn(
          "{} will not find {} by its adapter: {}",
          client.host.getHostAddress(),
          address,
          Printable.message(e));
      own.close();
    }
  }

  @Override
  public InetSocketAddress address() {
    return address;
  }

  @Override
  public void close() {
    scope.close();
  }

  private final class Client implements LineChannel.Owner {
    final InetAddress host;
    private final Scope own;
    private final Timer deadline;

    Client(Scope own, InetAddress host) {
      this.own = own;
      this.host = host;
      deadline = own.timer(own::close);
      deadline.schedule(GREETING_NS);
    }

    @Override
    public void onGreeted() {
      deadline.cancel();
    }

    /** A host speaks only for its own connections, or it could spoil those of plain clients. */
    @Override
    public Rendezvous.LineHandler onCall(Rendezvous.Line line) {
      Rendezvous.LineHandler handler = onCall.apply(line);
      return new Rendezvous.LineHandler() {
        @Override
        public void onMessage(byte[] message) {
          if (DiscoveryMessage.decode(message)
              .filter(announced -> announced.client().getAddress().equals(host))
              .isPresent()) {
            handler.onMessage(message);
          } else {
            handler.onEnded();
          }
        }

        @Override
        public void onEnded() {
          handler.onEnded();
        }
      };
    }

    @Override
    public void end(String cause) {
      own.close();
    }
  }
}
