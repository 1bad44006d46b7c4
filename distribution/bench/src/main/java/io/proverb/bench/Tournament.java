package io.proverb.bench;

import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** Warms every case up, and then runs them all in turn, round after round. */
final class Tournament implements Closeable {
  private static final long FIRST_OPERATIONS = 16;
  private static final long MAX_GROWTH = 16;

  /** A case is warm after this many trials in a row with little for the JIT compilers to do. */
  private static final int QUIET_TRIALS = 3;

  /** The compilers' part of such a trial's time. */
  private static final double QUIET = 0.05;

  /** The compiler turns to a path only once it has been taken some thousands of times. */
  private static final long WARM_CONNECTS = 25_000;

  /** Enough for each of many connections to have been round all its receive buffers. */
  private static final long WARM_REQUESTS = 300;

  /** Enough that a trial of many connections does not mostly time threads that start and end. */
  private static final long FEWEST_REQUESTS = 50;

  private static final long IDLE_MS = 2000;

  /** On each connection whose memory is measured. */
  private static final long MEMORY_REQUESTS = 8;

  /** The pause while a paced case warms up: short, yet long enough for the peer to fall asleep. */
  private static final int WARM_PAUSE_US = 100;

  private static final long WARM_PACED = 2000;
  private static final long FEWEST_PACED = 40;

  /** Enough for a 99th percentile. */
  private static final long FEWEST_BESIDE_BULK = 400;

  private record Entrant(Peer peer, Affinity affinity, int shards) {}

  private final Map<Entrant, Contestant> contestants = new HashMap<>();
  private final Map<Case, Long> operations = new HashMap<>();

  private final Duration trialTime;
  private final Duration warmUpTime;
  private final boolean pin;
  private final List<String> jvmOptions;

  Tournament(Duration trialTime, Duration warmUpTime, boolean pin, List<String> jvmOptions) {
    this.warmUpTime = warmUpTime;
    this.pin = pin;
    this.trialTime = trialTime;
    this.jvmOptions = jvmOptions;
  }

  Results play(List<Case> cases, int rounds, Consumer<String> progress)
      throws IOException, InterruptedException {
    progress.accept("warming up " + cases.size() + " cases");
    for (Case subject : cases) {
      warmUp(subject);
    }
    Results results = new Results();
    for (int round = 1; round <= rounds; round++) {
      progress.accept("round " + round + " of " + rounds);
      for (Case subject : cases) {
        if (round == rounds || !subject.workload().runsOnce()) {
          results.add(subject, run(subject));
        }
      }
    }
    return results;
  }

  /** Runs a case until its trials have the wanted length, and the compilers have finished. */
  private void warmUp(Case subject) throws IOException, InterruptedException {
    if (subject.workload().runsOnce() || subject.workload().startsAfresh()) {
      return;
    }
    long deadline = System.nanoTime() + warmUpTime.toNanos();
    operations.put(subject, FIRST_OPERATIONS * subject.connections());
    long owed =
        switch (subject.workload()) {
          case CONNECT -> WARM_CONNECTS;
          case THREADS, VIRTUAL_THREADS, ONE_CORE -> WARM_REQUESTS * subject.connections();
          default -> 0;
        };
    for (int quiet = 0; owed > 0 || quiet < QUIET_TRIALS; ) {
      long before = operationsOf(subject);
      long compiledNs = compilerNs();
      if (subject.pauseUs() > 0) {
        run(new Trial(subject.withPause(WARM_PAUSE_US), WARM_PACED));
      } else {
        run(subject);
      }
      owed -= before;
      boolean sized = operationsOf(subject) < 2 * before;
      quiet = sized && compilerNs() - compiledNs < QUIET * trialTime.toNanos() ? quiet + 1 : 0;
      if (sized && System.nanoTime() - deadline > 0) {
        return;
      }
    }
  }

  private long compilerNs() throws IOException {
    long totalNs = 0;
    for (Contestant contestant : contestants.values()) {
      totalNs += contestant.compilerNs();
    }
    return totalNs;
  }

  private long operationsOf(Case subject) {
    return Objects.requireNonNull(operations.get(subject));
  }

  private Sample run(Case subject) throws IOException, InterruptedException {
    return switch (subject.workload()) {
      case IDLE -> run(new Trial(subject, IDLE_MS));
      case COLD -> run(new Trial(subject, Case.COLD_REQUESTS));
      case MEMORY -> run(new Trial(subject, MEMORY_REQUESTS));
      case PACED, BURST -> runPaced(subject, FEWEST_PACED);
      case BESIDE_BULK -> runPaced(subject, FEWEST_BESIDE_BULK);
      default -> runTimed(subject);
    };
  }

  private Sample runPaced(Case subject, long fewest) throws IOException, InterruptedException {
    return run(
        new Trial(subject, Math.max(fewest, trialTime.toNanos() / 1000 / subject.pauseUs())));
  }

  private Sample run(Trial trial) throws IOException, InterruptedException {
    Case subject = trial.subject();
    Entrant entrant = new Entrant(subject.peer(), affinityFor(subject), subject.shards());
    try {
      if (subject.workload().startsAfresh()) {
        try (Contestant fresh = start(entrant)) {
          return fresh.run(trial);
        }
      }
      Contestant contestant = contestants.get(entrant);
      if (contestant == null) {
        contestant = start(entrant);
        contestants.put(entrant, contestant);
      }
      return contestant.run(trial);
    } catch (IOException e) {
      throw new IOException(subject.title() + " on " + subject.peer() + ": " + e.getMessage(), e);
    }
  }

  /** Runs a trial, and sizes the next so that it has the wanted length. */
  private Sample runTimed(Case subject) throws IOException, InterruptedException {
    long count = operationsOf(subject);
    Sample sample = run(new Trial(subject, count));
    long least =
        subject.connections() == 1 ? FIRST_OPERATIONS : FEWEST_REQUESTS * subject.connections();
    long most = Math.max(MAX_GROWTH * count, least);
    operations.put(
        subject, Math.clamp((long) ((double) trialTime.toNanos() / sample.ns()), least, most));
    return sample;
  }

  private Affinity affinityFor(Case subject) {
    if (subject.workload() == Workload.ONE_CORE) {
      return Affinity.TOGETHER;
    }
    return pin && subject.connections() == 1 ? Affinity.APART : Affinity.FREE;
  }

  private Contestant start(Entrant entrant) throws IOException, InterruptedException {
    List<String> options = new ArrayList<>(jvmOptions);
    if (entrant.shards > 0) {
      options.add("-Dproverb.dispatchers=" + entrant.shards);
    }
    return switch (entrant.peer) {
      case UCX -> new Ucx(entrant.affinity);
      case COPY -> new MemoryCopy();
      default -> new WorkerPair(entrant.peer, entrant.affinity, options);
    };
  }

  @Override
  public void close() {
    contestants.values().forEach(Contestant::close);
  }
}
