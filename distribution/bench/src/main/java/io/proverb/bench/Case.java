package io.proverb.bench;

import io.proverb.settings.Units;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * One row of the results: a workload, its message size and number of connections, and a peer.
 *
 * @param pauseUs the client's pause for each operation, or 0
 * @param shards Proverb's shards in each process, or 0 for its default
 */
record Case(Workload workload, int size, int connections, Peer peer, int pauseUs, int shards) {
  static final int SMALL = 64;
  static final int BULK = 64 << 10;
  static final int LARGE = 1 << 20;

  static final int COLD_REQUESTS = 10_000;

  Case(Workload workload, int size, int connections, Peer peer) {
    this(workload, size, connections, peer, 0, 0);
  }

  /** Every case of a workload. Those that are compared are next to each other. */
  static List<Case> of(Workload workload, List<Integer> sizes) {
    List<Peer> onShm = List.of(Peer.SMC_R, Peer.SMC_R_WR, Peer.SMBDIRECT);
    List<Peer> local = List.of(Peer.SMC_R, Peer.SMC_R_WR, Peer.SMBDIRECT, Peer.TCP);
    List<Peer> all =
        List.of(
            Peer.AERON,
            Peer.SMC_R,
            Peer.SMC_R_WR,
            Peer.SMBDIRECT,
            Peer.UCX,
            Peer.UNIX,
            Peer.TCP,
            Peer.IWARP,
            Peer.TCP_SPIN);
    return switch (workload) {
      case ROUND_TRIP, STREAM -> product(workload, sizes, List.of(1), all);
      case RDMA_READ, RDMA_WRITE ->
          product(
              workload, List.of(LARGE), List.of(1), List.of(Peer.COPY, Peer.SMBDIRECT, Peer.IWARP));
      case THREADS, VIRTUAL_THREADS -> product(workload, List.of(SMALL), List.of(64, 1000), local);
      case ONE_CORE -> product(workload, List.of(SMALL), List.of(1, 64), local);
      case CONNECT -> product(workload, List.of(1), List.of(1), local);
      case IDLE ->
          product(workload, List.of(SMALL), List.of(1000), List.of(Peer.SMC_R, Peer.SMBDIRECT));
      case PACED -> paced(workload, local, 1000, 10_000);
      case BESIDE_BULK -> paced(workload, local, 1000);
      case BURST -> paced(workload, local, 4000);
      case EVENT_LOOP ->
          product(workload, List.of(SMALL), List.of(1, 64), onShm).stream()
              .flatMap(subject -> Stream.of(subject.withShards(1), subject.withShards(4)))
              .toList();
      case COLD -> product(workload, List.of(SMALL), List.of(1), local);
      case MEMORY ->
          List.of(
              new Case(workload, SMALL, 10_000, Peer.SMC_R),
              new Case(workload, SMALL, 10_000, Peer.TCP),
              new Case(workload, SMALL, 200, Peer.SMC_R_WR),
              new Case(workload, SMALL, 1000, Peer.SMBDIRECT),
              new Case(workload, SMALL, 200, Peer.IWARP));
    };
  }

  private static List<Case> product(
      Workload workload, List<Integer> sizes, List<Integer> counts, List<Peer> peers) {
    List<Case> cases = new ArrayList<>();
    for (int size : sizes) {
      for (int connections : counts) {
        peers.forEach(peer -> cases.add(new Case(workload, size, connections, peer)));
      }
    }
    return cases;
  }

  private static List<Case> paced(Workload workload, List<Peer> peers, int... pausesUs) {
    List<Case> cases = new ArrayList<>();
    for (int pauseUs : pausesUs) {
      peers.forEach(peer -> cases.add(new Case(workload, SMALL, 1, peer, pauseUs, 0)));
    }
    return cases;
  }

  Case on(Peer other) {
    return new Case(workload, size, connections, other, pauseUs, shards);
  }

  Case withPause(int microseconds) {
    return new Case(workload, size, connections, peer, microseconds, shards);
  }

  Case withShards(int count) {
    return new Case(workload, size, connections, peer, pauseUs, count);
  }

  /** With that many connections, if this is a case of many. */
  Case withConnections(int count) {
    return connections == 1 ? this : new Case(workload, size, count, peer, pauseUs, shards);
  }

  /** The case in words, without its peer. */
  String title() {
    String bytes = Units.formatSize(size) + (size % 1024 == 0 ? "" : "B");
    return switch (workload) {
      case ROUND_TRIP, STREAM, RDMA_READ, RDMA_WRITE -> workload + " " + bytes;
      case CONNECT, BESIDE_BULK, BURST, COLD -> workload.toString();
      case PACED -> workload + " " + pauseUs / 1000 + "ms";
      case EVENT_LOOP -> workload + " x" + connections + " shards=" + shards;
      default -> workload + " x" + connections;
    };
  }
}
