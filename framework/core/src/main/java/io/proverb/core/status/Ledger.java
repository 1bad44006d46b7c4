package io.proverb.core.status;

import io.proverb.TransportPath;
import io.proverb.core.status.Totals.Labels;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One shard's totals: what ended connections left behind, plus what live ones have counted so far.
 * A connection moves from the one to the other in a single step inside the shard, so a sum never
 * goes down, and the data path pays nothing for it.
 */
public final class Ledger {
  /** The counter of a connection's row for its direct transfers. */
  public static final String PLACED_BYTES = "placed-bytes";

  /** Plugins choose the names of counters. */
  private static final int MAX_ROW_COUNTERS = 1024;

  private final Totals ended = new Totals();
  private final Set<Account> live = new LinkedHashSet<>();
  private final Map<String, Long> ofEndedRows = new HashMap<>();
  private final LabelValues causes = new LabelValues();

  /** The bytes that a connection's application has moved. */
  public interface Traffic {
    /** Those that it has sent. */
    long sentBytes();

    /** Those that it has taken. */
    long receivedBytes();
  }

  /** Makes an empty ledger. */
  public Ledger() {}

  /** Counts a connection that has been made, for the protocol that was asked for. */
  public Account open(String scheme, TransportPath path, StatusRow row, Traffic traffic) {
    var account = new Account(Labels.of(scheme, path), path, row, traffic);
    live.add(account);
    FlightRecording.connected(row, path);
    return account;
  }

  /** Counts a connection that was never made, unless the application gave it up. */
  public void countFailedAttempt(String scheme, String peer, IOException cause) {
    if (!(cause instanceof ClosedChannelException)) {
      String code = Failure.of(cause).code();
      ended.add(Labels.failed(scheme), "connections", 1);
      ended.add(Labels.failed(scheme).by("code", code), "failures", 1);
      FlightRecording.failed(scheme, peer, code, cause);
    }
  }

  /** Keeps the totals of a row that is leaving the status. */
  public void retire(StatusRow row) {
    row.forEachTotal(
        (key, value) -> {
          if (ofEndedRows.size() < MAX_ROW_COUNTERS || ofEndedRows.containsKey(key)) {
            ofEndedRows.merge(key, value, Long::sum);
          }
        });
  }

  /** Adds this shard's share. */
  public void addTo(Totals totals) {
    ended.addTo(totals);
    live.forEach(account -> account.addTo(totals, 1));
  }

  /** Adds what {@link #retire} has kept, by {@code KIND.COUNTER}. */
  public void addEndedRowsTo(Map<String, Long> sums) {
    ofEndedRows.forEach((key, value) -> sums.merge(key, value, Long::sum));
  }

  /** One connection's entry. */
  public final class Account {
    private final Labels labels;
    private final TransportPath path;
    private final StatusRow row;
    private final Traffic traffic;
    private @Nullable String ending;
    private String detail = "";
    private long droppedBytes;

    private Account(Labels labels, TransportPath path, StatusRow row, Traffic traffic) {
      this.labels = labels;
      this.path = path;
      this.row = row;
      this.traffic = traffic;
    }

    /**
     * Notes how the connection ends. Only the first call counts.
     *
     * @param cause null for an orderly end
     */
    public void end(@Nullable IOException cause, long dropped) {
      if (ending != null) {
        return;
      }
      droppedBytes = dropped;
      ended.add(labels, "dropped-bytes", dropped);
      if (cause == null) {
        ending = "closed";
      } else if (cause instanceof ClosedChannelException) {
        ending = "aborted";
      } else {
        ending = Failure.of(cause).code();
        detail = Printable.message(cause);
        row.attribute("failure", ending);
        ended.add(labels.by("code", ending), "failures", 1);
      }
    }

    /** Takes the last counts, once no thread is using the connection. */
    public void close() {
      if (live.remove(this)) {
        addTo(ended, 0);
        FlightRecording.closed(
            row, path, traffic, droppedBytes, ending == null ? "closed" : ending, detail);
      }
    }

    private void addTo(Totals totals, int open) {
      totals.addTraffic(
          labels, 1, open, traffic.sentBytes(), traffic.receivedBytes(), row.counted(PLACED_BYTES));
      row.forEachStall(
          (cause, count, nanos) -> {
            Labels stall = labels.by("cause", causes.of(cause));
            totals.add(stall, "stalls", count);
            totals.add(stall, "stalled-ns", nanos);
          });
    }
  }
}
