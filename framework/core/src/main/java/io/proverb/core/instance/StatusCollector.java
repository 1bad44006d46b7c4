package io.proverb.core.instance;

import io.proverb.Metric;
import io.proverb.Status;
import io.proverb.core.context.InstanceContext;
import io.proverb.core.context.ShardContext;
import io.proverb.core.context.ShardGroup;
import io.proverb.core.shard.WaitCounters;
import io.proverb.core.status.Printable;
import io.proverb.core.status.Totals;
import io.proverb.core.uri.UriSettings;
import io.proverb.plugin.TcpProtocol;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** Gathers an instance's counters from its shards, one shard at a time. */
final class StatusCollector {
  private final InstanceContext instance;
  private final ShardGroup shards;
  private final List<Supplier<List<Status>>> published = new CopyOnWriteArrayList<>();

  StatusCollector(InstanceContext instance, ShardGroup shards) {
    this.instance = instance;
    this.shards = shards;
  }

  void publish(Supplier<List<Status>> rows) {
    published.add(rows);
  }

  List<Status> status() {
    return collect((context, rows) -> rows.addAll(context.resources.status()));
  }

  /** Makes no row for a connection, so it stays cheap with many. */
  List<Metric> metrics() {
    return Metric.of(collect((_, _) -> {}));
  }

  /** See {@link io.proverb.core.ProverbMXBean#getTotals}. */
  Map<String, Long> sums() {
    Map<String, Long> sums = new TreeMap<>();
    List<Status> all =
        collect(
            (context, rows) -> {
              rows.addAll(context.resources.status());
              context.resources.ledger.addEndedRowsTo(sums);
            });
    for (Status row : all) {
      String code = row.kind().equals("totals") ? row.attributes().get("code") : null;
      row.counters()
          .forEach(
              (counter, value) -> {
                sums.merge(row.kind() + "." + counter, value, Long::sum);
                if (code != null) {
                  sums.merge("totals." + counter + "." + code, value, Long::sum);
                }
              });
    }
    return sums;
  }

  /** The rows about the whole instance, and those that {@code detail} adds inside each shard. */
  private List<Status> collect(BiConsumer<ShardContext, List<Status>> detail) {
    Map<String, Long> process =
        new HashMap<>(
            Map.of(
                "dispatchers", (long) shards.all.size(),
                "connections", (long) instance.connections.used(),
                "handshakes", (long) instance.handshakes.used(),
                "registered-bytes", instance.budget.used(),
                "memory-budget", instance.budget.limit()));
    Totals totals = expectedTotals();
    List<Status> details = new ArrayList<>();
    shards.forEach(
        context -> {
          detail.accept(context, details);
          context.resources.ledger.addTo(totals);
          addCounters(context, process);
        });
    instance.fallbacks.addTo(totals);
    List<Status> rows = new ArrayList<>();
    rows.add(
        new Status("process", Long.toString(ProcessHandle.current().pid()), Map.of(), process));
    rows.addAll(totals.rows());
    rows.addAll(details);
    rows.add(instance.fallbacks.snapshot());
    published.forEach(more -> more.get().forEach(row -> rows.add(Printable.row(row))));
    return rows;
  }

  private Totals expectedTotals() {
    var totals = new Totals();
    List<String> tcp = List.of(UriSettings.TCP);
    List<String> providers =
        instance.registry.providers.current().stream().map(provider -> provider.name).toList();
    for (var protocol : instance.registry.protocols.current()) {
      totals.expect(protocol.name, providers);
      if (protocol.plugin instanceof TcpProtocol) {
        totals.expect(protocol.name, tcp);
      }
    }
    totals.expect(UriSettings.TCP, tcp);
    return totals;
  }

  private static void addCounters(ShardContext context, Map<String, Long> process) {
    WaitCounters waits = context.shard.counters();
    process.merge("completion-queues", (long) context.shard.router().queueCount(), Long::sum);
    process.merge("dropped-completions", context.shard.router().dropped(), Long::sum);
    process.merge("spins", waits.spins().sum(), Long::sum);
    process.merge("sleeps", waits.sleeps().sum(), Long::sum);
    process.merge("wake-ups", waits.wakeUps().sum(), Long::sum);
    process.merge("plugin-faults", context.resources.pluginFaults(), Long::sum);
  }
}
