package io.proverb.core.discovery;

import io.proverb.core.resource.ResourceTracker;
import io.proverb.core.resource.RevocableScope;
import io.proverb.core.shard.Shard;
import io.proverb.core.status.Printable;
import io.proverb.core.tcp.Network;
import io.proverb.settings.Units;
import io.proverb.verbs.Driver;
import io.proverb.verbs.LinkType;
import io.proverb.verbs.Rendezvous;
import io.proverb.verbs.Route;
import io.proverb.verbs.Timer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One shard's channels to listeners on other hosts. A channel serves every connection to its
 * listener, and ends when it has been unused for a minute.
 */
public final class RemoteListeners {
  private static final long IDLE_NS = TimeUnit.MINUTES.toNanos(1);

  /** How long a peer that has an adapter may take to greet. */
  private static final Duration GREETING_TIMEOUT = Duration.ofSeconds(10);

  /** Hears the result of a search, never from inside {@link #find}. */
  public interface Seeker {
    /** The listener speaks the protocol, and takes lines through {@code caller}. */
    void onFound(DiscoveryClient.Caller caller);

    /** It has not shown that. */
    void onAbsent(String cause);
  }

  private record Key(Driver driver, String scheme, InetSocketAddress address) {}

  private final Shard shard;
  private final ResourceTracker resources;
  private final Network network;
  private final AbsentPeers absent;
  private final Map<Key, Search> searches = new LinkedHashMap<>();

  /** Makes a set with no channel. */
  public RemoteListeners(
      Shard shard, ResourceTracker resources, Network network, AbsentPeers absent) {
    this.shard = shard;
    this.resources = resources;
    this.network = network;
    this.absent = absent;
  }

  /**
   * Finds the listener at a TCP address.
   *
   * @param patient whether to wait for a silent peer, and to look again for one that was absent
   */
  public void find(
      CmChoice choice, String scheme, InetSocketAddress address, boolean patient, Seeker seeker) {
    shard
        .task(() -> findNow(choice, new Key(choice.driver(), scheme, address), patient, seeker))
        .request();
  }

  private void findNow(CmChoice choice, Key key, boolean patient, Seeker seeker) {
    Search search = searches.get(key);
    if (search != null && search.greeted) {
      search.tell(seeker);
      return;
    }
    AbsentPeers.Absence known =
        patient ? null : absent.find(choice.provider(), key.address, shard.now()).orElse(null);
    if (search == null && (known == null || known.due())) {
      search = new Search(choice, key);
      searches.put(key, search);
      search.scope.task(search::start).request();
    }
    if (known != null) {
      seeker.onAbsent(known.cause());
    } else {
      (patient ? Objects.requireNonNull(search).patient : Objects.requireNonNull(search).hurried)
          .add(seeker);
    }
  }

  /** Says that nobody listened by TCP either, so the listener may yet come. */
  public void forget(CmChoice choice, InetSocketAddress address) {
    absent.remove(choice.provider(), address);
  }

  /** Ends the channels and searches of some providers. */
  public void close(Predicate<String> providers) {
    searches.values().stream()
        .filter(search -> providers.test(search.choice.provider()))
        .toList()
        .forEach(search -> search.scope.close());
  }

  private final class Search implements LineChannel.Owner {
    final RevocableScope scope;
    final List<Seeker> hurried = new ArrayList<>();
    final List<Seeker> patient = new ArrayList<>();
    boolean greeted;
    final CmChoice choice;
    private final Key key;
    private final Timer deadline;
    private @Nullable SilenceWatch silence;
    private @Nullable LineChannel channel;
    private boolean askedByUdp;
    private String cause = "the search was given up";

    Search(CmChoice choice, Key key) {
      this.choice = choice;
      this.key = key;
      scope = resources.open("discovery", failure -> cause = Printable.message(failure));
      scope.onClose(this::onClosed);
      deadline =
          scope.timer(() -> end("no answer came within " + Units.formatDuration(GREETING_TIMEOUT)));
    }

    void start() {
      deadline.schedule(GREETING_TIMEOUT.toNanos());
      silence =
          new SilenceWatch(
              resources,
              choice.driver(),
              key.address.getAddress(),
              choice.settings(),
              answered -> {
                if (!answered) {
                  onSilent();
                }
              });
      resolve(key.address.getPort());
    }

    private void resolve(int port) {
      var address = new InetSocketAddress(key.address.getAddress(), port);
      choice
          .driver()
          .resolve(
              address,
              choice.settings(),
              GREETING_TIMEOUT,
              this::onRoute,
              failure -> end(Printable.message(failure)));
    }

    private void onRoute(Route route) {
      if (scope.isClosed()) {
        route.close();
        return;
      }
      scope.onClose(route::close);
      try {
        if (route.device().linkType() != LinkType.IWARP || askedByUdp) {
          channel = new LineChannel(scope, route, key.scheme, IDLE_NS, this);
        } else if (choice.named()) {
          askForPort();
        } else {
          end("on iWARP, both ends must set provider=" + choice.provider());
        }
      } catch (IOException e) {
        end(Printable.message(e));
      }
    }

    private void askForPort() throws IOException {
      askedByUdp = true;
      RevocableScope question =
          resources.open("discovery", failure -> end(Printable.message(failure)));
      scope.onClose(question::close);
      IntConsumer onPort =
          port -> {
            question.close();
            stopWatching();
            resolve(port);
          };
      PortLookup.ask(question, shard, network, key.address, onPort, this::end);
    }

    private void stopWatching() {
      if (silence != null) {
        silence.stop();
      }
    }

    /** The search goes on, for those who are patient and for later connections. */
    private void onSilent() {
      cause = askedByUdp ? "that UDP port did not answer" : SilenceWatch.SILENT;
      InetSocketAddress silent =
          askedByUdp ? key.address : AbsentPeers.wholeHost(key.address.getAddress());
      absent.add(choice.provider(), silent, cause, shard.now());
      take(hurried).forEach(seeker -> seeker.onAbsent(cause));
    }

    @Override
    public void onGreeted() {
      greeted = true;
      deadline.cancel();
      stopWatching();
      absent.remove(choice.provider(), key.address);
      absent.remove(choice.provider(), AbsentPeers.wholeHost(key.address.getAddress()));
      hurried.addAll(take(patient));
      take(hurried).forEach(this::tell);
    }

    void tell(Seeker seeker) {
      seeker.onFound(Objects.requireNonNull(channel)::call);
    }

    @Override
    public Rendezvous.@Nullable LineHandler onCall(Rendezvous.Line line) {
      return null;
    }

    @Override
    public void end(String why) {
      cause = why;
      scope.close();
    }

    private void onClosed() {
      stopWatching();
      searches.remove(key);
      if (!greeted) {
        absent.add(choice.provider(), key.address, cause, shard.now());
      }
      hurried.addAll(take(patient));
      take(hurried).forEach(seeker -> seeker.onAbsent(cause));
    }

    private static List<Seeker> take(List<Seeker> seekers) {
      List<Seeker> taken = List.copyOf(seekers);
      seekers.clear();
      return taken;
    }
  }
}
