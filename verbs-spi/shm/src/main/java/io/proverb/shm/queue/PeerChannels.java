package io.proverb.shm.queue;

import io.proverb.shm.control.ControlMessage;
import io.proverb.shm.control.ControlSocket;
import io.proverb.shm.control.Resource;
import io.proverb.shm.control.SocketNamespace;
import io.proverb.shm.ring.Membarrier;
import io.proverb.shm.ring.Ring;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A driver's channels. Polling and sleeping cost one word for each, whatever the number of queue
 * pairs. Two drivers that call each other at once get two; a queue pair sends on one only.
 */
public final class PeerChannels implements Resource {
  private final ShmDevice device;
  private final Map<Long, List<PeerChannel>> byPeer = new HashMap<>();
  private PeerChannel[] all = {};
  private int first;
  private int sleepers;
  private boolean draining;
  private boolean rung;

  PeerChannels(ShmDevice device) {
    this.device = device;
  }

  public static String socketName(long driver) {
    return "driver." + HexFormat.of().toHexDigits(driver);
  }

  List<PeerChannel> to(long peer) {
    return byPeer.getOrDefault(peer, List.of());
  }

  /** A channel to the peer, which may not be up yet. */
  public PeerChannel reach(long peer) throws VerbsException {
    if (!to(peer).isEmpty()) {
      return to(peer).getFirst();
    }
    SocketNamespace namespace = device.context().namespace();
    int socket = namespace.dial(socketName(peer));
    if (socket == SocketNamespace.NOBODY) {
      throw new VerbsException(
          Reason.UNREACHABLE, "the peer has gone, or cannot be found " + namespace.describe());
    }
    ControlSocket line = new ControlSocket(device.context(), socket);
    try {
      return add(PeerChannel.call(device, peer, line));
    } catch (VerbsException e) {
      line.close();
      throw e;
    }
  }

  public void answer(ControlSocket line, ControlMessage message, int[] descriptors)
      throws VerbsException {
    serve(add(PeerChannel.answer(device, line, message, descriptors)));
  }

  private PeerChannel add(PeerChannel channel) {
    byPeer.computeIfAbsent(channel.peer(), _ -> new ArrayList<>()).add(channel);
    all = Arrays.copyOf(all, all.length + 1);
    all[all.length - 1] = channel;
    return channel;
  }

  void remove(PeerChannel channel) {
    byPeer.computeIfPresent(
        channel.peer(),
        (_, channels) -> channels.remove(channel) && channels.isEmpty() ? null : channels);
    all = Stream.of(all).filter(other -> other != channel).toArray(PeerChannel[]::new);
    first = 0;
  }

  /**
   * Takes up to {@code limit} entries, and says how many. A channel that has the last goes last.
   */
  int poll(int limit) {
    PeerChannel[] channels = all;
    int index = first;
    int taken = 0;
    for (int i = 0; i < channels.length; i++) {
      PeerChannel channel = channels[index];
      index = index + 1 == channels.length ? 0 : index + 1;
      channel.flush();
      if (channel.reader().peek() != 0) {
        taken += drain(channel, limit - taken);
        if (taken == limit) {
          first = index;
          break;
        }
      }
    }
    return taken;
  }

  /** Takes everything that has been sent so far. */
  void drainAll() {
    for (PeerChannel channel : all) {
      drain(channel, Ring.LINES);
    }
  }

  /** Takes everything that a peer has sent so far, unless that is already under way. */
  public void drain(long peer) {
    to(peer).forEach(channel -> drain(channel, Ring.LINES));
  }

  private int drain(PeerChannel channel, int limit) {
    if (draining) {
      return 0;
    }
    draining = true;
    try {
      return channel.drain(limit);
    } finally {
      draining = false;
    }
  }

  /** Answers a doorbell. If that wakes no one, the doorbell is asked for again. */
  void serve(PeerChannel channel) {
    rung = true;
    drain(channel, Ring.LINES);
    if (sleepers > 0) {
      if (channel.reader().sleep()) {
        Membarrier.issue();
      }
      drain(channel, Ring.LINES);
    }
  }

  /** A poll found nothing, so there is time to read the doorbells. A sleeper would miss a ring. */
  void onIdle() {
    if (rung && sleepers == 0) {
      rung = false;
      for (PeerChannel channel : all) {
        channel.resetDoorbell();
      }
    }
  }

  /** A completion queue was armed. */
  void addSleeper() {
    if (sleepers++ == 0) {
      boolean unfenced = false;
      for (PeerChannel channel : all) {
        unfenced |= channel.sleep();
      }
      if (unfenced) {
        Membarrier.issue();
      }
    }
  }

  void removeSleeper() {
    if (--sleepers == 0) {
      for (PeerChannel channel : all) {
        channel.reader().wake();
      }
    }
  }

  @Override
  public void close() {
    Stream.of(all).forEach(PeerChannel::close);
    all = new PeerChannel[0];
    byPeer.clear();
  }
}
