package io.proverb.cli;

import io.proverb.Proverb;
import io.proverb.ProviderInfo;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What {@code devices --verify} found.
 *
 * @param system the versions that a bug report needs
 */
record VerifyReport(String system, List<Row> devices) {
  static final List<String> COLUMNS =
      List.of(
          "send",
          "inline",
          "read",
          "write",
          "window",
          "invalidate",
          VerifyTarget.MESSAGES,
          VerifyTarget.STREAMS);

  record Row(String device, Map<String, Cell> steps) {
    Cell at(String column) {
      return Objects.requireNonNull(steps.get(column));
    }

    static Row notTried(String device, String why) {
      return new Row(
          device,
          COLUMNS.stream().collect(Collectors.toMap(column -> column, _ -> Cell.notTried(why))));
    }
  }

  record Cell(String result, String detail) {
    static final Cell OK = new Cell("ok", "");
    private static final String FAILED = "FAILED";

    static Cell failed(String why) {
      return new Cell(FAILED, why);
    }

    static Cell notTried(String why) {
      return new Cell("-", why);
    }
  }

  VerifyReport(List<Row> devices) {
    this(
        Text.format(
            "Proverb %s, Java %s, %s %s on %s",
            Objects.requireNonNullElse(
                VerifyReport.class.getPackage().getImplementationVersion(), "unreleased"),
            Runtime.version(),
            System.getProperty("os.name"),
            System.getProperty("os.version"),
            System.getProperty("os.arch")),
        devices);
  }

  static VerifyReport againstPeer(Proverb proverb, VerifyTarget target) {
    proverb.protocolOf(target.uri());
    return new VerifyReport(List.of(Verification.run(proverb, target, "peer")));
  }

  /** Tries each device against itself. */
  static VerifyReport ofEachDevice(Proverb proverb) throws IOException {
    List<Row> rows = new ArrayList<>();
    for (ProviderInfo provider : proverb.providers()) {
      if (provider.problem().isPresent()) {
        rows.add(Row.notTried(provider.name(), provider.problem().get()));
      } else {
        rows.addAll(tryDevices(proverb, provider));
      }
    }
    return new VerifyReport(rows);
  }

  /** Only a connection shows which device has an address. */
  private static Collection<Row> tryDevices(Proverb proverb, ProviderInfo provider)
      throws IOException {
    Map<String, Row> rows = new LinkedHashMap<>();
    Set<String> untried = new LinkedHashSet<>();
    provider.devices().forEach(device -> untried.add(name(provider.name(), device.name())));
    String refusal = "";
    for (Iterator<InetAddress> addresses = addresses();
        addresses.hasNext() && !untried.isEmpty(); ) {
      InetAddress address = addresses.next();
      try (var server = new VerifyServer(proverb, VerifyTarget.local(address, provider.name()))) {
        String label = provider.name() + " at " + address.getHostAddress();
        Row row = Verification.run(proverb, new VerifyTarget(server.uri()), label);
        rows.putIfAbsent(row.device, row);
        untried.remove(row.device);
      } catch (BindException e) {
        refusal = " (" + Text.describe(e) + ")";
      }
    }
    for (String device : untried) {
      rows.put(device, Row.notTried(device, "none of this host's addresses led to it" + refusal));
    }
    return rows.values();
  }

  /** Loopback first, and then IPv4. */
  private static Iterator<InetAddress> addresses() throws SocketException {
    return Stream.concat(
            Stream.of(InetAddress.getLoopbackAddress()),
            NetworkInterface.networkInterfaces()
                .flatMap(NetworkInterface::inetAddresses)
                .filter(address -> !address.isLoopbackAddress() && !address.isLinkLocalAddress())
                .sorted(Comparator.comparingInt(address -> address.getAddress().length)))
        .iterator();
  }

  static String name(String provider, String device) {
    return device.isEmpty() || device.equals(provider) ? provider : provider + " " + device;
  }

  /** The device and step of each failure. */
  List<String> failures() {
    return devices.stream()
        .flatMap(
            row ->
                COLUMNS.stream()
                    .filter(column -> row.at(column).result.equals(Cell.FAILED))
                    .map(column -> row.device + " " + column))
        .toList();
  }

  @Override
  public String toString() {
    var table =
        new Table(Stream.concat(Stream.of("device"), COLUMNS.stream()).toArray(String[]::new));
    var notes = new StringBuilder();
    for (Row row : devices) {
      table.add(
          Stream.concat(
                  Stream.of(row.device), COLUMNS.stream().map(column -> row.at(column).result))
              .toArray(String[]::new));
      Map<Cell, List<String>> columns =
          COLUMNS.stream()
              .collect(Collectors.groupingBy(row::at, LinkedHashMap::new, Collectors.toList()));
      columns.remove(Cell.OK);
      columns.forEach(
          (cell, names) ->
              notes.append(
                  Text.format(
                      "%s%s: %s%n",
                      row.device,
                      names.equals(COLUMNS) ? "" : ", " + String.join(", ", names),
                      Text.escape(cell.detail))));
    }
    return system + System.lineSeparator() + table + notes;
  }
}
