package io.proverb.cli;

import io.proverb.Check;
import io.proverb.ProtocolInfo;
import io.proverb.Proverb;
import io.proverb.ProviderInfo;
import io.proverb.ProviderInfo.DeviceInfo;
import io.proverb.linux.Memlock;
import io.proverb.settings.Units;
import io.proverb.verbs.DeviceLimits;
import io.proverb.verbs.GidEntry;
import io.proverb.verbs.Port;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "devices",
    description = "Show providers, devices and limits, and why one is unusable and what to do.")
final class DevicesCommand extends ProverbCommand {
  private static final ProviderInfo NO_DISNI =
      new ProviderInfo(
          "disni",
          Optional.of(
              "not installed; it is optional, and needs the proverb-disni and DiSNI jars on CLASSPATH and the"
                  + " native libdisni (docs/adapters.md)"),
          List.of());

  @Parameters(
      arity = "0..1",
      paramLabel = "URI",
      description = "Check device, address and connection for this URI, one step at a time.")
  String uri = "";

  @Option(names = "--json", description = "Print one JSON object.")
  boolean json;

  @Option(
      names = "--verify",
      description =
          "Try every operation and both protocols: on each device, or against the peer at URI.")
  boolean verify;

  @Option(names = "--listen", description = "With --verify: be the peer, at URI, until stopped.")
  boolean listen;

  @Override
  int run(Proverb proverb) throws IOException, InterruptedException {
    if (listen) {
      if (!verify || uri.isEmpty()) {
        throw new IllegalArgumentException("--listen needs --verify and a URI");
      }
      var server = new VerifyServer(proverb, new VerifyTarget(uri));
      return serveUntilStopped(proverb, server.uri(), server::close);
    }
    if (verify) {
      return verify(proverb);
    }
    if (!uri.isEmpty()) {
      return check(proverb);
    }
    List<ProviderInfo> providers = new ArrayList<>(proverb.providers());
    if (providers.stream().noneMatch(provider -> provider.name().equals(NO_DISNI.name()))) {
      providers.add(NO_DISNI);
    }
    if (json) {
      System.out.println(
          Text.json(DevicesJson.of(providers, proverb.protocols(), memlockLimit()), true));
      return 0;
    }
    providers.forEach(DevicesCommand::print);
    System.out.println("memlock limit: " + memlockLimit());
    for (ProtocolInfo protocol : proverb.protocols()) {
      System.out.println(
          "protocol " + protocol.scheme() + ": " + (protocol.stream() ? "streams" : "messages"));
      protocol.notes().forEach(note -> System.out.println("  " + note));
    }
    return 0;
  }

  private int verify(Proverb proverb) throws IOException {
    VerifyReport report =
        uri.isEmpty()
            ? VerifyReport.ofEachDevice(proverb)
            : VerifyReport.againstPeer(proverb, new VerifyTarget(uri));
    System.out.print(json ? Text.json(report, true) + System.lineSeparator() : report.toString());
    if (report.failures().isEmpty()) {
      return 0;
    }
    System.err.println("proverb: failed: " + String.join(", ", report.failures()));
    return 1;
  }

  private int check(Proverb proverb) {
    List<Check> checks = proverb.check(uri);
    Optional<Check> failed = checks.stream().filter(check -> !check.passed()).findFirst();
    if (json) {
      System.out.println(Text.json(Map.of("checks", checks), true));
    } else {
      for (Check check : checks) {
        System.out.println(
            Text.format(
                "%-10s  %-6s  %s",
                check.step(), check.passed() ? "ok" : "FAILED", Text.escape(check.detail())));
      }
    }
    failed.ifPresent(check -> System.err.println("proverb: the " + check.step() + " step failed"));
    return failed.isPresent() ? 1 : 0;
  }

  private static void print(ProviderInfo provider) {
    System.out.println(
        "provider "
            + provider.name()
            + ": "
            + provider.problem().map(why -> "unusable: " + why).orElse("usable"));
    for (DeviceInfo device : provider.devices()) {
      DeviceLimits limits = device.limits();
      System.out.println(
          "  device " + device.name() + " (" + DevicesJson.spell(device.linkType()) + ")");
      System.out.println("    can: " + String.join(", ", DevicesJson.capabilities(device)));
      System.out.println(
          Text.format(
              "    limits: queue depth %d, completion queue depth %d, scatter entries %d, inline %s,%n"
                  + "      reads in flight %d out and %d in, message %s, pinned memory %s",
              limits.queueDepth(),
              limits.completionQueueDepth(),
              limits.scatterEntries(),
              size(limits.inlineBytes()),
              limits.initiatorDepth(),
              limits.responderResources(),
              size(limits.messageBytes()),
              size(limits.lockedBytes())));
      for (Port port : device.ports()) {
        System.out.println(
            "    port "
                + port.number()
                + ": "
                + (port.active() ? "active" : "down; check its cable and 'rdma link'"));
        for (GidEntry entry : port.gids()) {
          System.out.println(
              Text.format(
                  "      gid %d: %s, %s, mtu %d",
                  entry.index(), entry.gid(), DevicesJson.spell(entry.type()), entry.mtu()));
        }
      }
    }
  }

  private static String size(long bytes) {
    return bytes == Long.MAX_VALUE || bytes == Integer.MAX_VALUE
        ? "unlimited"
        : Units.formatSize(bytes);
  }

  /** The limit that adapters count this process's registered memory against. */
  private static String memlockLimit() {
    return size(Memlock.limit());
  }
}
