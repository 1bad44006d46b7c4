package io.proverb.bench;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;

/**
 * One end's process. It reads a {@link Trial} from each line of input, and prints a {@link Sample}.
 */
final class Worker {
  static final Gson JSON = new GsonBuilder().serializeSpecialFloatingPointValues().create();

  /** Starts each line that is meant for the parent. A profiler may print others. */
  static final String ANSWER = "answer: ";

  private final Role role;
  private final long openNs;
  private final Drills drills;
  private final Crowd crowd;
  private final PacedDrills paced;

  private Worker(Role role, long openNs) {
    this.role = role;
    this.openNs = openNs;
    drills = new Drills(role);
    crowd = new Crowd(role);
    paced = new PacedDrills(role);
  }

  /** The arguments are the peer and, for a client, the address that the server printed. */
  static void main(String[] arguments) throws Exception {
    var orders = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    ProcessHandle.current()
        .parent()
        .ifPresent(
            parent -> {
              var _ = parent.onExit().thenRun(() -> System.exit(1));
            });
    long startNs = System.nanoTime();
    try (Carrier carrier = Carrier.of(Peer.valueOf(arguments[0]))) {
      long openNs = System.nanoTime() - startNs;
      boolean isClient = arguments.length > 1;
      Role role = new Role(carrier, isClient, isClient ? arguments[1] : carrier.listen());
      System.out.println(ANSWER + role.address());
      Worker worker = new Worker(role, openNs);
      for (String order = orders.readLine(); order != null; order = orders.readLine()) {
        System.out.println(ANSWER + JSON.toJson(worker.run(JSON.fromJson(order, Trial.class))));
      }
    }
  }

  private Sample run(Trial trial) throws Exception {
    return switch (trial.subject().workload()) {
      case ROUND_TRIP -> drills.roundTrips(trial);
      case STREAM -> drills.stream(trial);
      case RDMA_READ, RDMA_WRITE -> drills.placement(trial);
      case CONNECT -> drills.connects(trial);
      case THREADS, VIRTUAL_THREADS, ONE_CORE -> crowd.roundTrips(trial);
      case IDLE -> crowd.idle(trial);
      case MEMORY -> crowd.memory(trial);
      case PACED -> paced.roundTrips(trial);
      case BESIDE_BULK -> paced.besideBulk(trial);
      case BURST -> paced.bursts(trial);
      case EVENT_LOOP -> new LoopDrill(role).roundTrips(trial);
      case COLD -> Drills.cold(role, trial, openNs);
    };
  }
}
