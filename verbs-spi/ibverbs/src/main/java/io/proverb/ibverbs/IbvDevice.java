package io.proverb.ibverbs;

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
import io.proverb.verbs.ScatterList;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One adapter as one driver sees it, or one port of an adapter whose ports differ in kind. */
final class IbvDevice extends Resource implements Device {
  private static final Logger LOG = LoggerFactory.getLogger(IbvDevice.class);
  private static final AtomicLong SERIALS = new AtomicLong();

  /** The connection manager has one byte for a read depth, and 255 means "the most". */
  private static final int MAX_READ_DEPTH = 254;

  private final IbvDriver driver;
  private final long context;
  private final String name;
  private final LinkType linkType;
  private final int portCount;
  private final List<Integer> portNumbers;
  private final Map<Integer, IbvWindow> windows = new HashMap<>();
  private final Quirks quirks;
  private final Set<Capability> capabilities;
  private DeviceLimits limits;
  private boolean removed;
  private @Nullable AsyncEvents events;

  private IbvDevice(
      IbvDriver driver, long context, long attributes, long firstPort, List<Integer> portNumbers) {
    super(driver, "device");
    this.driver = driver;
    this.context = context;
    this.portNumbers = portNumbers;
    portCount = Field.DEVICE_ATTR_PORTS.getInt(attributes);
    name =
        Memory.ALL.getString(Field.DEVICE_NAME.in(Field.CONTEXT_DEVICE.get(context)))
            + (portNumbers.size() == portCount ? "" : "/" + portNumbers.getFirst());
    linkType = linkTypeOf(context, firstPort);
    quirks = Quirks.of(linkType, Field.DEVICE_ATTR_VENDOR.getInt(attributes));
    capabilities = capabilitiesOf(linkType, attributes);
    limits =
        new DeviceLimits(
            Field.DEVICE_ATTR_MAX_QP_WR.getInt(attributes),
            Field.DEVICE_ATTR_MAX_CQE.getInt(attributes),
            Math.min(Field.DEVICE_ATTR_MAX_SGE.getInt(attributes), ScatterList.MAX_ENTRIES),
            quirks.inlinesEverySend() ? RequestWriter.MAX_INLINE_BYTES : 0,
            Math.min(Field.DEVICE_ATTR_MAX_ORD.getInt(attributes), MAX_READ_DEPTH),
            Math.min(Field.DEVICE_ATTR_MAX_IRD.getInt(attributes), MAX_READ_DEPTH),
            Math.clamp(Field.PORT_ATTR_MAX_MESSAGE.get(firstPort), 0, Integer.MAX_VALUE),
            Memlock.limit());
  }

  /** Adds a device to its driver. One that does not answer is left out, so that the others work. */
  static void open(IbvDriver driver, long context) {
    try (Arena arena = Arena.ofConfined()) {
      long attributes = Field.DEVICE_ATTR.allocate(arena);
      Call.IBV_QUERY_DEVICE.run(context, attributes);
      int count = Field.DEVICE_ATTR_PORTS.getInt(attributes);
      long ports = Field.PORT_ATTR.allocate(arena, count);
      Map<LinkType, List<Integer>> byType = new LinkedHashMap<>();
      for (int number = 1; number <= count; number++) {
        long port = Field.PORT_ATTR.element(ports, number - 1);
        Call.IBV_QUERY_PORT.run(context, number, port);
        byType.computeIfAbsent(linkTypeOf(context, port), _ -> new ArrayList<>()).add(number);
      }
      for (List<Integer> numbers : byType.values()) {
        long first = Field.PORT_ATTR.element(ports, numbers.getFirst() - 1);
        new IbvDevice(driver, context, attributes, first, numbers).start(attributes);
      }
    } catch (CallException | VerbsException e) {
      LOG.warn("ignoring an RDMA device: {}", e.getMessage());
    }
  }

  private static LinkType linkTypeOf(long context, long port) {
    if (Field.DEVICE_TRANSPORT.get(Field.CONTEXT_DEVICE.get(context)) == C.IBV_TRANSPORT_IWARP) {
      return LinkType.IWARP;
    }
    boolean ethernet = Field.PORT_ATTR_LINK_LAYER.get(port) == C.IBV_LINK_LAYER_ETHERNET;
    return ethernet ? LinkType.ROCE : LinkType.INFINIBAND;
  }

  private void start(long attributes) throws VerbsException {
    try {
      events = new AsyncEvents(this);
    } catch (VerbsException e) {
      close();
      throw e;
    }
    int type2 = C.IBV_DEVICE_MEM_WINDOW_TYPE_2A | C.IBV_DEVICE_MEM_WINDOW_TYPE_2B;
    Features features =
        Features.probe(this, (Field.DEVICE_ATTR_FLAGS.get(attributes) & type2) != 0);
    if (features.windows()) {
      capabilities.add(Capability.REMOTE_INVALIDATION);
    }
    limitInlineBytes(features.inlineBytes());
    gidsFor(InetAddress.getLoopbackAddress()); // loads what the first real call needs
  }

  private static Set<Capability> capabilitiesOf(LinkType linkType, long attributes) {
    Set<Capability> set =
        EnumSet.of(Capability.PRIVATE_DATA, Capability.IPV6, Capability.SHARED_REGIONS);
    long flags = Field.DEVICE_ATTR_FLAGS.get(attributes);
    if ((flags & C.IBV_DEVICE_MEM_MGT_EXTENSIONS) != 0) {
      set.add(Capability.SEND_WITH_INVALIDATE);
    }
    if (linkType != LinkType.IWARP) {
      set.add(Capability.RNR_RETRY);
      set.add(Capability.ACKNOWLEDGED_COMPLETION);
    }
    if (linkType == LinkType.ROCE) { // on InfiniBand a GID is not enough: the path needs a LID
      set.add(Capability.DIRECT_CONNECT);
    }
    return set;
  }

  private void limitInlineBytes(int bytes) {
    if (bytes > 0) {
      capabilities.add(Capability.INLINE_DATA);
    }
    limits =
        new DeviceLimits(
            limits.queueDepth(),
            limits.completionQueueDepth(),
            limits.scatterEntries(),
            bytes,
            limits.initiatorDepth(),
            limits.responderResources(),
            limits.messageBytes(),
            limits.lockedBytes());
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
    return Collections.unmodifiableSet(capabilities);
  }

  @Override
  public DeviceLimits limits() {
    return limits;
  }

  @Override
  public List<Port> ports() {
    PortTable table = readPorts();
    return table == null ? List.of() : table.ports();
  }

  @Override
  public List<GidEntry> gidsFor(InetAddress localAddress) {
    PortTable table = has(Capability.DIRECT_CONNECT) ? readPorts() : null;
    return table == null ? List.of() : table.gidsFor(localAddress);
  }

  private @Nullable PortTable readPorts() {
    checkOpen();
    try {
      return removed ? null : new PortTable(context, portCount, portNumbers, linkType);
    } catch (CallException e) {
      LOG.warn("cannot read the ports of {}: {}", name, e.getMessage());
      return null;
    }
  }

  /** A RoCE GID is an IP address: IPv4, or IPv6 that is global, unique-local or link-local. */
  @Override
  public boolean canReach(Gid peer) {
    long prefix = peer.high() >>> 48;
    boolean ipv6 =
        (prefix & 0xE000) == 0x2000 || (prefix & 0xFE00) == 0xFC00 || peer.high() == 0xFE80L << 48;
    return has(Capability.DIRECT_CONNECT) && (peer.isIpv4() || ipv6);
  }

  @Override
  public ProtectionDomain createDomain() throws VerbsException {
    return IbvDomain.create(this);
  }

  @Override
  public CompletionQueue createCompletionQueue(int capacity) throws VerbsException {
    return IbvCompletionQueue.create(this, capacity);
  }

  void onAsyncEvent(int type, long subject) {
    if (isClosed()) {
      return;
    }
    if (type == C.IBV_EVENT_DEVICE_FATAL) {
      onRemoved();
      return;
    }
    for (IbvQueuePair queuePair : queuePairs()) {
      queuePair.onAsyncEvent(type, subject);
    }
  }

  void onRemoved() {
    removed = true;
    for (IbvQueuePair queuePair : queuePairs()) {
      queuePair.end(removal());
    }
  }

  List<IbvQueuePair> queuePairs() {
    List<IbvQueuePair> all = new ArrayList<>();
    for (IbvDomain domain : owned(IbvDomain.class)) {
      all.addAll(domain.owned(IbvQueuePair.class));
    }
    return all;
  }

  /** Checks that new objects can be made on this device. */
  void checkPresent() throws VerbsException {
    checkOpen();
    if (removed) {
      throw removal();
    }
  }

  VerbsException removal() {
    return new VerbsException(
        VerbsException.Reason.DEVICE_FAILURE,
        name + " failed or was removed; see the kernel's log");
  }

  /** Checks a size that a caller asked for against the device's limit. */
  void checkLimit(String what, int wanted, int least, int limit) throws VerbsException {
    if (wanted < least) {
      throw new IllegalArgumentException(what + " must be at least " + least + ", not " + wanted);
    }
    if (wanted > limit) {
      throw new VerbsException(
          VerbsException.Reason.UNSUPPORTED,
          "%s is %d, but %s allows at most %d; ask for less".formatted(what, wanted, name, limit));
    }
  }

  /** A number that names one queue in asynchronous events, and is never used again. */
  static long nextSerial() {
    return SERIALS.incrementAndGet();
  }

  /** One of the functions that libibverbs calls through the context's table. */
  MemorySegment function(Field entry) {
    return MemorySegment.ofAddress(entry.get(context));
  }

  boolean has(Capability capability) {
    return capabilities.contains(capability);
  }

  boolean hasPort(int number) {
    return portNumbers.contains(number);
  }

  /** The open type 2 windows, by key. */
  Map<Integer, IbvWindow> windows() {
    return windows;
  }

  void onInvalidated(int key) {
    IbvWindow window = windows.get(key);
    if (window != null) {
      window.onInvalidated();
    }
  }

  Quirks quirks() {
    return quirks;
  }

  boolean isRemoved() {
    return removed;
  }

  IbvDriver driver() {
    return driver;
  }

  long context() {
    return context;
  }

  @Override
  void release() {
    closeOwned(IbvDomain.class);
    closeOwned(IbvCompletionQueue.class);
    if (events != null) {
      events.close();
    }
  }

  @Override
  public String toString() {
    return name;
  }
}
