package io.proverb.shm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.settings.Settings;
import io.proverb.shm.queue.PeerChannel;
import io.proverb.shm.queue.ShmQueuePair;
import io.proverb.verbs.Access;
import io.proverb.verbs.Completion;
import io.proverb.verbs.CompletionQueue;
import io.proverb.verbs.CompletionStatus;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.ConnectionId;
import io.proverb.verbs.DirectPath;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.ProtectionDomain;
import io.proverb.verbs.QueueCapacity;
import io.proverb.verbs.QueuePair;
import io.proverb.verbs.QueuePairConfig;
import io.proverb.verbs.QueuePairListener;
import io.proverb.verbs.ReceiveRequest;
import io.proverb.verbs.Retries;
import io.proverb.verbs.SendRequest;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** One end of a connection, with a domain, a completion queue and a buffer of its own. */
final class Endpoint implements QueuePairListener {
  static final int DEPTH = 8192;

  final Host host;
  final ProtectionDomain domain;
  final CompletionQueue completions;
  final MemoryRegion buffer;
  QueuePair queuePair;
  boolean established;
  VerbsException ended;

  private final Completion[] batch = Completion.batch(1);
  private final SendRequest send = new SendRequest();
  private final ReceiveRequest receive = new ReceiveRequest();

  Endpoint(Host host, long bufferBytes) throws VerbsException {
    this.host = host;
    domain = host.device.createDomain();
    completions = host.device.createCompletionQueue(2 * DEPTH);
    buffer = domain.allocate(bufferBytes, Access.REMOTE_READ_WRITE);
  }

  /** Two endpoints connected directly. Their hosts share a reactor, and may be one host. */
  static List<Endpoint> pair(Host left, Host right, long bufferBytes) throws VerbsException {
    Endpoint one = new Endpoint(left, bufferBytes).createDirect();
    Endpoint other = new Endpoint(right, bufferBytes).createDirect();
    one.connectTo(other);
    other.connectTo(one);
    for (Endpoint end : List.of(one, other)) {
      end.queuePair.post(new SendRequest().write(0, 0, 0).signalled());
      assertEquals(CompletionStatus.SUCCESS, end.next().status());
    }
    return List.of(one, other);
  }

  private QueuePairConfig config() {
    return new QueuePairConfig(completions, new QueueCapacity(DEPTH, DEPTH, 2, 0));
  }

  Endpoint attach(ConnectionId connection) throws VerbsException {
    queuePair = connection.createQueuePair(domain, config(), this);
    return this;
  }

  private Endpoint createDirect() throws VerbsException {
    queuePair =
        domain.createQueuePair(host.device.ports().getFirst().gids().getFirst(), config(), this);
    return this;
  }

  private void connectTo(Endpoint peer) throws VerbsException {
    Retries retries = Host.PARAMETERS.retries();
    queuePair.connect(
        new DirectPath(
            peer.host.device.gid(),
            peer.queuePair.number(),
            1,
            1,
            4096,
            4,
            retries,
            Settings.DEFAULTS));
  }

  Endpoint awaitEstablished() {
    host.reactor.runUntil("the connection", () -> established || ended != null);
    assertTrue(established, () -> String.valueOf(ended));
    return this;
  }

  VerbsException awaitEnded() {
    host.reactor.runUntil("the end of the connection", () -> ended != null);
    return ended;
  }

  PeerChannel channel() {
    return ((ShmQueuePair) queuePair).channel();
  }

  MemorySegment memory() {
    return buffer.memory();
  }

  void receive(long id, long offset, int length) {
    queuePair.post(receive.receive(id).add(buffer, offset, length));
  }

  void send(long id, long offset, int length) {
    queuePair.post(send.send(id).add(buffer, offset, length).signalled());
  }

  /** The next completion or null. The object is reused. */
  Completion poll() {
    return completions.poll(batch) == 1 ? batch[0] : null;
  }

  /** Polls and runs the reactor until there is a completion. */
  Completion next() {
    host.reactor.runUntil("a completion", () -> poll() != null);
    return batch[0];
  }

  @Override
  public void onEstablished(ConnectParameters peer) {
    established = true;
  }

  @Override
  public void onEnded(VerbsException cause) {
    ended = cause;
  }
}
