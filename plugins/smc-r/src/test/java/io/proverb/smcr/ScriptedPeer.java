package io.proverb.smcr;

import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.ByteStream;
import io.proverb.Connection;
import io.proverb.Listener;
import io.proverb.settings.Settings;
import io.proverb.smcr.stream.RingGeometry;
import io.proverb.smcr.wire.Cdc;
import io.proverb.smcr.wire.Clc;
import io.proverb.smcr.wire.ClcCodec;
import io.proverb.smcr.wire.LinkEnd;
import io.proverb.smcr.wire.Llc;
import io.proverb.smcr.wire.LlcCodec;
import io.proverb.smcr.wire.Version;
import io.proverb.testkit.Simulation;
import io.proverb.verbs.Access;
import io.proverb.verbs.Completion;
import io.proverb.verbs.CompletionQueue;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.Device;
import io.proverb.verbs.DirectPath;
import io.proverb.verbs.GidEntry;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.ProtectionDomain;
import io.proverb.verbs.QueueCapacity;
import io.proverb.verbs.QueuePairConfig;
import io.proverb.verbs.QueuePairListener;
import io.proverb.verbs.ReceiveRequest;
import io.proverb.verbs.Retries;
import io.proverb.verbs.SendRequest;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.testkit.SimulatedQueuePair;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * A peer without credits, like Linux, whose every message the test decides. It drives the simulated
 * provider itself, on a third host. Its one RMB has 255 rings of 16 KiB.
 */
final class ScriptedPeer {
  static final int RING = 16 << 10;

  private static final int RECEIVES = 48;
  private static final int RECEIVE_BYTES = 8192;

  final Simulation.Host host;
  final SimulatedQueuePair queuePair;
  private final Net net;
  private final CompletionQueue completions;
  private final MemoryRegion rmb;
  private final MemoryRegion receives;
  private final Completion[] batch = Completion.batch(1);
  private Listener<ByteStream> listener;
  private int connections;

  /**
   * One connection: the script's TCP stream, Proverb's stream, and the CLC message that it sent.
   */
  final class Call {
    final ByteStream tcp;
    final int index = ++connections;
    ByteStream stream;
    Clc.Terms terms;
    int sequence;
    long position;

    Call(ByteStream tcp) {
      this.tcp = tcp;
    }

    void send(Clc message) throws IOException {
      tcp.write(ClcCodec.encode(message));
    }

    /** The next CLC message, as it is on the wire. */
    ByteBuffer receiveBytes() throws IOException {
      ByteBuffer bytes = ByteBuffer.allocate(512).limit(8);
      while (bytes.hasRemaining()) {
        assertTrue(tcp.read(bytes) > 0);
        bytes.limit(bytes.position() < 8 ? 8 : bytes.getShort(5));
      }
      return bytes.flip();
    }

    Clc receive() throws IOException {
      return ClcCodec.decode(receiveBytes());
    }

    Clc.Terms ownTerms(boolean confirm, boolean first, Version version, Clc.Limits limits) {
      var ring = new Clc.Ring(rmb.remoteKey(), rmb.address(), index, RING, index, false);
      return new Clc.Terms(confirm, version, first, 0x1234, end(), ring, "PROVERB", true, limits);
    }

    void confirm() throws IOException {
      send(ownTerms(true, terms.firstContact(), terms.version(), terms.limits()));
    }

    /** Writes more of the pattern into Proverb's ring, short of its end, and announces it. */
    void write(int length, int flags) {
      long address = terms.ring().address() + position % terms.ring().size();
      var data = MemorySegment.ofBuffer(Pump.pattern(position, length));
      queuePair.post(
          new SendRequest().write(-1, address, terms.ring().rkey()).addInline(data, 0, length));
      position += length;
      sendCdc(++sequence, new RingGeometry(terms.ring().size()).cursor(position), 0, flags);
    }

    void sendCdc(int number, long producer, long consumer, int flags) {
      ScriptedPeer.this.send(
          new Cdc().set(number, terms.ring().token(), producer, consumer, flags));
    }

    /** What Proverb has written to the start of this connection's ring. */
    ByteBuffer ring(int length) {
      return rmb.memory().asSlice((index - 1L) * RING, length).asByteBuffer();
    }
  }

  ScriptedPeer(Net net) throws IOException {
    this.net = net;
    host = net.sim.addHost();
    host.provider().device().unlimitedInline();
    Device device =
        host.provider().open(net.sim.newReactor(), Settings.DEFAULTS).devices().getFirst();
    ProtectionDomain domain = device.createDomain();
    completions = device.createCompletionQueue(8192);
    rmb = domain.allocate(255 * RING, Access.REMOTE_WRITE);
    receives = domain.allocate(RECEIVES * RECEIVE_BYTES, Access.LOCAL);
    var config = new QueuePairConfig(completions, new QueueCapacity(4096, RECEIVES, 1, 0));
    var deaf =
        new QueuePairListener() {
          @Override
          public void onEstablished(ConnectParameters peer) {}

          @Override
          public void onEnded(VerbsException cause) {}
        };
    queuePair =
        (SimulatedQueuePair) domain.createQueuePair(host.provider().device().gid(), config, deaf);
    IntStream.range(0, RECEIVES).forEach(this::postReceive);
  }

  LinkEnd end() {
    GidEntry local = host.provider().device().gid();
    return new LinkEnd(local.gid(), local.mac(), queuePair.number(), 5, 1024);
  }

  Clc.Proposal proposal(Version version, String eid) {
    return new Clc.Proposal(
        0, null, new Clc.V2Offer(end().gid(), version, List.of(eid), Clc.Limits.FIXED), false);
  }

  Llc confirmLink(boolean response) {
    return new Llc.ConfirmLink(
        response, end().gid(), end().mac(), queuePair.number(), 1, Clc.Limits.FIXED, true, 0);
  }

  void connect(LinkEnd peer) throws IOException {
    queuePair.connect(
        new DirectPath(
            peer.gid(),
            peer.queuePair(),
            5,
            peer.psn(),
            1024,
            1,
            new Retries(7, 7),
            Settings.DEFAULTS));
  }

  /** Makes a TCP connection to Proverb's listener. */
  Call call(Listener<ByteStream> proverb) throws IOException {
    return new Call(
        host.proverb().connectStream(net.server.uri("tcp", proverb.address().getPort())));
  }

  /** Goes through a handshake as the client, up to Proverb's Accept. */
  Call propose(Listener<ByteStream> proverb) throws IOException {
    Call call = call(proverb);
    call.send(proposal(Version.V2_1, "PROVERB"));
    if (next() instanceof Llc.ConfirmRkey key) {
      send(new Llc.ConfirmRkey(true, false, key.rkey(), key.address(), key.others()));
    }
    call.terms = (Clc.Terms) call.receive();
    return call;
  }

  /** Goes through a whole handshake as the client. */
  Call establish(Listener<ByteStream> proverb) throws IOException {
    Call call = propose(proverb);
    if (call.terms.firstContact()) {
      connect(call.terms.link());
    }
    call.confirm();
    if (call.terms.firstContact()) {
      assertInstanceOf(Llc.ConfirmLink.class, next());
      send(confirmLink(true));
    }
    call.stream = proverb.accept();
    return call;
  }

  /** Has Proverb's client connect to this peer. */
  CompletableFuture<Connection> invite(String settings) throws IOException {
    if (listener == null) {
      listener = host.proverb().listenStreams(host.uri("tcp", 7000));
    }
    return net.client.proverb().connectAsync(host.uri("smc-r", 7000) + Net.ASSUME + settings);
  }

  /** Takes the TCP connection of an invited client, and its Proposal. */
  Call answer() throws IOException {
    var call = new Call(listener.accept());
    assertInstanceOf(Clc.Proposal.class, call.receive());
    return call;
  }

  void send(Llc message) {
    send(LlcCodec.encode(message, true));
  }

  void send(Cdc cdc) {
    ByteBuffer bytes = ByteBuffer.allocate(Cdc.LENGTH);
    cdc.write(MemorySegment.ofBuffer(bytes), 0, 0);
    send(bytes);
  }

  void send(ByteBuffer message) {
    queuePair.post(
        new SendRequest()
            .send(-1)
            .addInline(MemorySegment.ofBuffer(message), 0, message.remaining()));
  }

  private void postReceive(int slot) {
    queuePair.post(
        new ReceiveRequest()
            .receive(slot)
            .add(receives, (long) slot * RECEIVE_BYTES, RECEIVE_BYTES));
  }

  /** The next message on the link, without moving the clock. Null if Proverb has nothing to say. */
  ByteBuffer nextBytes() {
    net.sim.runUntilIdle();
    if (completions.poll(batch) == 0) {
      return null;
    }
    assertTrue(batch[0].succeeded(), batch[0].toString());
    MemorySegment message =
        receives.memory().asSlice(batch[0].id() * RECEIVE_BYTES, batch[0].length());
    ByteBuffer copy = ByteBuffer.wrap(message.toArray(ValueLayout.JAVA_BYTE));
    postReceive((int) batch[0].id());
    return copy;
  }

  /** As {@link #nextBytes}, decoded to a {@link Cdc} or an {@link Llc}. */
  Object next() {
    ByteBuffer bytes = nextBytes();
    var cdc = new Cdc();
    return bytes == null
        ? null
        : cdc.read(MemorySegment.ofBuffer(bytes), 0) ? cdc : LlcCodec.decode(bytes);
  }

  Cdc nextCdc() {
    return assertInstanceOf(Cdc.class, next());
  }
}
