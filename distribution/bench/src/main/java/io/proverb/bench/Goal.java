package io.proverb.bench;

import java.util.List;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A bound that the project sets on one of a case's values.
 *
 * @param other the case that it is compared with, which is the subject itself for an absolute bound
 */
record Goal(
    Case subject,
    Case other,
    String measure,
    ToDoubleFunction<Results> value,
    boolean atMost,
    double bound) {

  /** Those of the cases that are one side of some goal. */
  static List<Case> needed(List<Case> cases) {
    Set<Case> sides =
        cases.stream()
            .flatMap(subject -> of(subject).stream())
            .flatMap(goal -> Stream.of(goal.subject, goal.other))
            .collect(Collectors.toSet());
    return cases.stream().filter(sides::contains).toList();
  }

  static List<Goal> of(Case subject) {
    return switch (subject.peer()) {
      case SMC_R -> ofSharedCursors(subject);
      case SMBDIRECT -> ofSmbDirect(subject);
      case SMC_R_WR -> onShm(subject);
      case IWARP -> onIwarp(subject);
      default -> List.of();
    };
  }

  private static List<Goal> ofSharedCursors(Case subject) {
    Case aeron = subject.on(Peer.AERON);
    Case tcp = subject.on(Peer.TCP);
    boolean small = subject.size() == Case.SMALL;
    return switch (subject.workload()) {
      case ROUND_TRIP ->
          small
              ? List.of(time(subject, aeron, 1), cost(subject, aeron, "p99", Sample::p99Ns, 1.5))
              : List.of();
      case STREAM ->
          switch (subject.size()) {
            case Case.SMALL -> List.of(rate(subject, aeron, 1));
            case Case.BULK ->
                List.of(rate(subject, aeron, 1.25), rate(subject, subject.on(Peer.UCX), 1.25));
            default -> List.of();
          };
      case PACED -> List.of(time(subject, tcp, 1), cost(subject, tcp, "CPU", Sample::cpuNs, 1));
      case THREADS, VIRTUAL_THREADS, ONE_CORE -> List.of(rate(subject, tcp, 1.5));
      case CONNECT -> List.of(time(subject, tcp, 2));
      case COLD -> List.of(time(subject, tcp, 1));
      case MEMORY -> List.of(absolute(subject, "KiB at each end", 128));
      default -> onShm(subject);
    };
  }

  private static List<Goal> ofSmbDirect(Case subject) {
    Case tcp = subject.on(Peer.TCP);
    return switch (subject.workload()) {
      case ROUND_TRIP ->
          subject.size() == Case.SMALL
              ? List.of(time(subject, subject.on(Peer.AERON), 2))
              : List.of();
      case STREAM ->
          switch (subject.size()) {
            case Case.SMALL -> List.of(rate(subject, subject.on(Peer.UCX), 0.6));
            case Case.BULK -> List.of(rate(subject, subject.on(Peer.AERON), 1));
            default -> List.of();
          };
      case RDMA_READ, RDMA_WRITE -> List.of(rate(subject, subject.on(Peer.COPY), 0.8));
      case VIRTUAL_THREADS -> List.of(rate(subject, tcp, 1));
      case CONNECT -> List.of(time(subject, tcp, 5));
      case COLD -> List.of(time(subject, tcp, 1));
      case MEMORY -> List.of(absolute(subject, "KiB at each end", 512));
      default -> onShm(subject);
    };
  }

  /** What every protocol and path on shm must reach. */
  private static List<Goal> onShm(Case subject) {
    Case tcp = subject.on(Peer.TCP);
    return switch (subject.workload()) {
      case PACED -> List.of(time(subject, tcp, 1.2), cost(subject, tcp, "CPU", Sample::cpuNs, 1.3));
      case BESIDE_BULK ->
          List.of(
              cost(subject, tcp, "p99", Sample::p99Ns, 2),
              new Goal(
                  subject,
                  tcp,
                  "bulk rate / tcp",
                  results -> results.ratio(subject, tcp, Sample::bulkRate),
                  false,
                  1));
      case BURST -> List.of(absolute(subject, "us", 50));
      case EVENT_LOOP -> subject.shards() == 1 ? List.of() : List.of(againstOneShard(subject));
      case THREADS, ONE_CORE -> List.of(rate(subject, tcp, 1));
      case IDLE -> List.of(absolute(subject, "% of a core", 1));
      default -> List.of();
    };
  }

  /**
   * The provider polls its socket before it sleeps, so its round trip is set against TCP that
   * polls.
   */
  private static List<Goal> onIwarp(Case subject) {
    return switch (subject.workload()) {
      case ROUND_TRIP ->
          subject.size() == Case.SMALL
              ? List.of(time(subject, subject.on(Peer.TCP_SPIN), 1.2))
              : List.of();
      case RDMA_READ, RDMA_WRITE ->
          List.of(rate(subject, new Case(Workload.STREAM, subject.size(), 1, Peer.TCP), 0.8));
      default -> List.of();
    };
  }

  private static Goal againstOneShard(Case subject) {
    Case one = subject.withShards(1);
    return new Goal(
        subject,
        one,
        "time / 1 shard",
        results -> results.ratio(subject, one, Sample::costNs),
        true,
        1.3);
  }

  private static Goal absolute(Case subject, String measure, double most) {
    return new Goal(
        subject, subject, measure, results -> Figure.of(results, subject).median(), true, most);
  }

  private static Goal time(Case subject, Case other, double most) {
    return cost(subject, other, "time", Sample::costNs, most);
  }

  private static Goal cost(
      Case subject, Case other, String name, ToDoubleFunction<Sample> value, double most) {
    return new Goal(
        subject,
        other,
        name + " / " + other.peer(),
        results -> results.ratio(subject, other, value),
        true,
        most);
  }

  private static Goal rate(Case subject, Case other, double least) {
    return new Goal(
        subject,
        other,
        "rate / " + other.peer(),
        results -> 1 / results.ratio(subject, other, Sample::costNs),
        false,
        least);
  }
}
