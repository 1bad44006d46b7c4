package io.proverb.core.connection;

import io.proverb.TransportPath;
import io.proverb.core.status.Ledger;
import io.proverb.core.status.Printable;
import io.proverb.core.status.StatusRow;
import io.proverb.core.uri.UriSettings;
import io.proverb.verbs.Device;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a session shows of itself: its path, its status row and its share of the totals. */
final class SessionReport {
  final StatusRow row;

  private final ConnectionInfo info;
  private final Ledger ledger;
  private final List<String> notes;
  private Ledger.@Nullable Account account;

  SessionReport(ConnectionInfo info, StatusRow row, Ledger ledger) {
    this.info = info;
    this.row = row;
    this.ledger = ledger;
    notes = new ArrayList<>(info.notes());
  }

  void note(String text) {
    notes.add(Printable.of(text));
    row.attribute("notes", String.join("; ", notes));
  }

  TransportPath pathOver(Device device, String version, Map<String, String> negotiated) {
    Map<String, String> printable = new HashMap<>();
    negotiated.forEach((key, value) -> printable.put(Printable.of(key), Printable.of(value)));
    return new TransportPath(
        info.scheme(),
        version,
        info.providerOf().apply(device),
        device.name(),
        printable,
        notes,
        Optional.empty());
  }

  static TransportPath pathOverTcp(Optional<String> fallbackReason) {
    return new TransportPath(
        UriSettings.TCP,
        "",
        UriSettings.TCP,
        "",
        Map.of(),
        fallbackReason.stream().toList(),
        fallbackReason);
  }

  void onState(State state) {
    row.attribute("state", state.name().toLowerCase(Locale.ROOT));
  }

  void onOpen(TransportPath path, Ledger.Traffic traffic) {
    row.rename(info.name());
    row.attribute("path", path.toString());
    row.attribute("protocol", path.protocol());
    row.attribute("provider", path.provider());
    path.negotiated().forEach(row::attribute);
    if (!path.notes().isEmpty()) {
      row.attribute("notes", String.join("; ", path.notes()));
    }
    account = ledger.open(info.scheme(), path, row, traffic);
  }

  /** See {@link Ledger.Account#end}. Whoever waits for a handshake counts its failure. */
  void onEnd(@Nullable IOException cause, long dropped) {
    if (account != null) {
      account.end(cause, dropped);
    }
  }

  void onReleased() {
    if (account != null) {
      account.close();
      account = null;
    }
  }
}
