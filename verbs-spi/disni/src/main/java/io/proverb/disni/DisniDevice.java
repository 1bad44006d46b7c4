package io.proverb.disni;

import io.proverb.linux.Memlock;
import io.proverb.verbs.Capability;
import io.proverb.verbs.CompletionQueue;
import io.proverb.verbs.Device;
import io.proverb.verbs.DeviceLimits;
import io.proverb.verbs.Gid;
import io.proverb.verbs.GidEntry;
import io.proverb.verbs.LinkType;
import io.proverb.verbs.Port;
import io.proverb.verbs.ProtectionDomain;
import io.proverb.verbs.VerbsException;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** An adapter, or one port of an adapter whose ports differ in kind. */
final class DisniDevice implements Device {
  private static final int SIW_VENDOR = 0x626d74;

  final DisniDriver driver;
  final long context;
  final Owner domains = new Owner("device");
  final Owner completionQueues = new Owner("device");

  /** iWARP adapters read only into memory that admits remote writes. */
  final boolean readsNeedRemoteWrite;

  private final long anchorId;
  private final String name;
  private final Path ports;
  private final List<Integer> portNumbers;
  private final LinkType linkType;
  private final DeviceLimits limits;

  DisniDevice(DisniDriver driver, long context, long anchorId) throws IOException {
    this.driver = driver;
    this.context = context;
    this.anchorId = anchorId;
    Path node =
        Files.readSymbolicLink(Path.of("/proc/self/fd/" + driver.jni._getContextFd(context)));
    String adapter = read(Path.of("/sys/class/infiniband_verbs/" + node.getFileName() + "/ibdev"));
    Path folder = Path.of("/sys/class/infiniband", adapter, "ports");
    LinkType type = linkTypeOf(folder, driver.verbs.portOf(anchorId));
    List<Integer> all =
        IntStream.iterate(
                1, number -> Files.exists(folder.resolve("" + number)), number -> number + 1)
            .boxed()
            .toList();
    ports = folder;
    linkType = type;
    portNumbers = all.stream().filter(number -> linkTypeOf(folder, number) == type).toList();
    name = portNumbers.equals(all) ? adapter : adapter + "/" + portNumbers.getFirst();
    Verbs.Attributes attributes = driver.verbs.query(context);
    limits = attributes.limits();
    readsNeedRemoteWrite = type == LinkType.IWARP && attributes.vendor() != SIW_VENDOR;
  }

  private static LinkType linkTypeOf(Path ports, int port) {
    if (read(ports.resolveSibling("node_type")).contains("RNIC")) {
      return LinkType.IWARP;
    }
    return read(ports.resolve(port + "/link_layer")).equals("Ethernet")
        ? LinkType.ROCE
        : LinkType.INFINIBAND;
  }

  boolean hasPort(int number) {
    return portNumbers.contains(number);
  }

  /** Empty if the file has gone, as it does with its device. */
  private static String read(Path file) {
    try (var in = Files.newInputStream(file)) {
      return new String(in.readAllBytes(), StandardCharsets.ISO_8859_1).strip();
    } catch (IOException gone) {
      return "";
    }
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public LinkType linkType() {
    return linkType;
  }

  @Override
  public Set<Capability> capabilities() {
    return linkType == LinkType.IWARP
        ? Set.of()
        : Set.of(Capability.RNR_RETRY, Capability.ACKNOWLEDGED_COMPLETION);
  }

  @Override
  public DeviceLimits limits() {
    return limits;
  }

  @Override
  public List<Port> ports() {
    return portNumbers.stream()
        .map(
            number ->
                new Port(
                    number, read(ports.resolve(number + "/state")).endsWith("ACTIVE"), List.of()))
        .toList();
  }

  @Override
  public List<GidEntry> gidsFor(InetAddress localAddress) {
    return List.of();
  }

  @Override
  public boolean canReach(Gid peer) {
    return false;
  }

  @Override
  public ProtectionDomain createDomain() throws VerbsException {
    domains.checkOpen();
    try {
      return new DisniDomain(this, driver.jni._allocPd(context));
    } catch (IOException e) {
      throw exhausted("make a protection domain", e);
    }
  }

  @Override
  public CompletionQueue createCompletionQueue(int capacity) throws VerbsException {
    completionQueues.checkOpen();
    checkSize("completions", capacity, limits.completionQueueDepth());
    try {
      return DisniCompletionQueue.create(this, capacity);
    } catch (IOException e) {
      throw exhausted("make a completion queue", e);
    }
  }

  static void checkSize(String unit, long size, int limit) throws VerbsException {
    if (size < 1) {
      throw new IllegalArgumentException("cannot make room for " + size + " " + unit);
    } else if (size > limit) {
      throw new VerbsException(
          VerbsException.Reason.UNSUPPORTED,
          size
              + " "
              + unit
              + " are more than the "
              + limit
              + " that the device allows; ask for fewer");
    }
  }

  VerbsException exhausted(String attempt, IOException cause) {
    return Library.failure(
        VerbsException.Reason.NO_RESOURCES, attempt + " on " + name, cause, Memlock.advice());
  }

  void close() {
    domains.close();
    completionQueues.close();
    driver.manager.destroy(anchorId);
  }
}
