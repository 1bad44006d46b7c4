package io.proverb.verbs.testkit;

import io.proverb.verbs.Capability;
import io.proverb.verbs.Device;
import io.proverb.verbs.DeviceLimits;
import io.proverb.verbs.Gid;
import io.proverb.verbs.GidEntry;
import io.proverb.verbs.LinkType;
import io.proverb.verbs.QueueCapacity;
import io.proverb.verbs.ScatterList;
import io.proverb.verbs.SuggestedSizes;
import io.proverb.verbs.VerbsException;
import java.net.InetAddress;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * The controls of one simulated adapter, which has one port. Shape it before its host's drivers are
 * opened; its port may go down and up at any time.
 */
public final class SimulatedDevice {
  private static final long LINK_LOCAL_PREFIX = 0xFE80L << 48;
  private static final long LOCAL_MAC_PREFIX = 0x02L << 40;

  final SimulatedHost host;
  volatile DeviceLimits limits =
      new DeviceLimits(
          16_384, 1 << 20, ScatterList.MAX_ENTRIES, 64, 16, 16, 1 << 30, Long.MAX_VALUE);
  volatile Set<Capability> capabilities =
      Collections.unmodifiableSet(EnumSet.complementOf(EnumSet.of(Capability.SHARED_MEMORY)));
  volatile LinkType linkType = LinkType.ROCE;
  volatile SuggestedSizes suggestedSizes = SuggestedSizes.NONE;
  volatile UnaryOperator<QueueCapacity> grant = UnaryOperator.identity();
  volatile boolean windowsNeedBind = true;
  volatile boolean portActive = true;
  volatile boolean carrying = true;
  volatile boolean hearsDepthsInRequest = true;
  volatile boolean hearsDepthsInReply = true;
  volatile boolean refusesDeeperReads;

  private final String name;
  private final InetAddress address;
  private final long mac;
  private volatile GidEntry.Type gidType = GidEntry.Type.ROCE_V2;
  private volatile int mtu = 4096;

  SimulatedDevice(SimulatedHost host, String name, InetAddress address) {
    this.host = host;
    this.name = name;
    this.address = address;
    mac = LOCAL_MAC_PREFIX | (host.fabric.devices.size() + 1);
  }

  /** The name that its {@link Device} has: {@code sim0}, {@code sim1} and so on. */
  public String name() {
    return name;
  }

  /** Its IP address. */
  public InetAddress address() {
    return address;
  }

  /** Its one GID. */
  public GidEntry gid() {
    Gid gid =
        gidType == GidEntry.Type.INFINIBAND ? new Gid(LINK_LOCAL_PREFIX, mac) : Gid.of(address);
    return new GidEntry(1, 0, gid, gidType, mac, mtu);
  }

  /** Gives it the link type, limits, capabilities and quirks of a real adapter. */
  public SimulatedDevice profile(DeviceProfile profile) {
    profile.shape(this);
    return this;
  }

  /** Its limits. */
  public DeviceLimits limits() {
    return limits;
  }

  /** Replaces the limits. {@code lockedBytes} bounds the regions of the whole host. */
  public SimulatedDevice limits(DeviceLimits limits) {
    this.limits = limits;
    return this;
  }

  /** Changes one limit: the requests in a send or receive queue. */
  public SimulatedDevice queueDepth(int depth) {
    return limit(depth, limits.inlineBytes(), limits.lockedBytes());
  }

  /** Changes one limit: the host's registered memory, as the memlock limit does. */
  public SimulatedDevice lockedBytes(long bytes) {
    return limit(limits.queueDepth(), limits.inlineBytes(), bytes);
  }

  /** Grants inline data of any size, as shared memory does, in place of an adapter's 64 bytes. */
  public SimulatedDevice unlimitedInline() {
    return limit(limits.queueDepth(), Integer.MAX_VALUE, limits.lockedBytes());
  }

  private SimulatedDevice limit(int queueDepth, int inlineBytes, long lockedBytes) {
    DeviceLimits old = limits;
    return limits(
        new DeviceLimits(
            queueDepth,
            old.completionQueueDepth(),
            old.scatterEntries(),
            inlineBytes,
            old.initiatorDepth(),
            old.responderResources(),
            old.messageBytes(),
            lockedBytes));
  }

  /** Replaces the capabilities, which by default are all but {@code SHARED_MEMORY}. */
  public SimulatedDevice capabilities(Set<Capability> capabilities) {
    Set<Capability> copy = EnumSet.noneOf(Capability.class);
    copy.addAll(capabilities);
    this.capabilities = Collections.unmodifiableSet(copy);
    return this;
  }

  /** Adds capabilities. {@code SHARED_MEMORY} works between any two devices that have it. */
  public SimulatedDevice with(Capability... added) {
    Set<Capability> all = new HashSet<>(capabilities);
    all.addAll(List.of(added));
    return capabilities(all);
  }

  /** Takes capabilities away. The device then behaves as one that lacks them. */
  public SimulatedDevice without(Capability... missing) {
    List<Capability> gone = List.of(missing);
    return capabilities(
        capabilities.stream().filter(c -> !gone.contains(c)).collect(Collectors.toSet()));
  }

  /** Sets the link type, and the GID type that usually goes with it. */
  public SimulatedDevice linkType(LinkType linkType) {
    this.linkType = linkType;
    return gidType(
        switch (linkType) {
          case INFINIBAND -> GidEntry.Type.INFINIBAND;
          case ROCE -> GidEntry.Type.ROCE_V2;
          case IWARP, MEMORY -> GidEntry.Type.OTHER;
        });
  }

  /** Sets the GID's type. An InfiniBand GID is link-local; any other holds the IP address. */
  public SimulatedDevice gidType(GidEntry.Type type) {
    gidType = type;
    return this;
  }

  /** Sets the port's MTU, which is 4096 by default. */
  public SimulatedDevice mtu(int bytes) {
    mtu = checkMtu(bytes);
    return this;
  }

  /** Sets the sizes that the device suggests. */
  public SimulatedDevice suggestedSizes(SuggestedSizes sizes) {
    suggestedSizes = sizes;
    return this;
  }

  /** Decides what a queue pair is granted, be it more or less than was asked for. */
  public SimulatedDevice grant(UnaryOperator<QueueCapacity> grant) {
    this.grant = grant;
    return this;
  }

  /** Whether windows are of type 2, as by default, or work as soon as they are made. */
  public SimulatedDevice windowsNeedBind(boolean needBind) {
    windowsNeedBind = needBind;
    return this;
  }

  /** Takes the port down. Its queue pairs end with {@code DEVICE_FAILURE}; peers are not told. */
  public void portDown() {
    host.fabric.change(
        () -> {
          portActive = false;
          carrying = false;
          for (SimQueuePair queuePair : host.fabric.queuePairs.values()) {
            if (queuePair.device == this) {
              queuePair.end(
                  VerbsException.Reason.DEVICE_FAILURE, "port 1 of " + name + " went down");
            }
          }
        });
  }

  /**
   * Loses all traffic while the port still looks active, as when a host dies or a distant cable is
   * cut. Only a request that runs out of retries shows it.
   */
  public void portDownSilently() {
    host.fabric.change(() -> carrying = false);
  }

  /** Brings the port back. Queue pairs that have not run out of retries carry on. */
  public void portUp() {
    host.fabric.change(
        () -> {
          portActive = true;
          carrying = true;
        });
  }

  boolean has(Capability capability) {
    return capabilities.contains(capability);
  }

  boolean reaches(SimulatedDevice other) {
    return carrying && other.carrying;
  }

  VerbsException unsupported(String what) {
    return new VerbsException(
        VerbsException.Reason.UNSUPPORTED, name + " does not support " + what);
  }

  void checkLimit(String what, int asked, int least, int limit) throws VerbsException {
    if (asked < least) {
      throw new IllegalArgumentException(what + " must be at least " + least + ", not " + asked);
    }
    if (asked > limit) {
      throw unsupported(what + " of " + asked + "; ask for at most " + limit);
    }
  }

  QueueCapacity capacityFor(QueueCapacity asked) throws VerbsException {
    checkLimit("a send depth", asked.sendDepth(), 0, limits.queueDepth());
    checkLimit("a receive depth", asked.receiveDepth(), 0, limits.queueDepth());
    checkLimit("a scatter list", asked.scatterEntries(), 0, limits.scatterEntries());
    int most = has(Capability.INLINE_DATA) ? limits.inlineBytes() : 0;
    int inline = most == Integer.MAX_VALUE ? most : Math.clamp(asked.inlineBytes(), 0, most);
    return grant.apply(
        new QueueCapacity(asked.sendDepth(), asked.receiveDepth(), asked.scatterEntries(), inline));
  }

  static int checkMtu(int bytes) {
    if (bytes < 256 || bytes > 4096 || Integer.bitCount(bytes) != 1) {
      throw new IllegalArgumentException("an MTU is 256, 512, 1024, 2048 or 4096, not " + bytes);
    }
    return bytes;
  }

  @Override
  public String toString() {
    return name + " at " + address.getHostAddress();
  }
}
