package io.proverb.shm.queue;

import io.proverb.shm.control.AddressBook;
import io.proverb.shm.control.ControlMessage;
import io.proverb.shm.control.DriverContext;
import io.proverb.shm.memory.Heap;
import io.proverb.shm.memory.HeapLayout;
import io.proverb.shm.memory.PeerMappings;
import io.proverb.shm.memory.SlotTable;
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
import io.proverb.verbs.SuggestedSizes;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.net.InetAddress;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A driver's one device: its heap, its tables and its channels. */
public final class ShmDevice implements Device {
  static final int MAX_MESSAGE_BYTES = 1 << 30;
  public static final int READ_DEPTH = ControlMessage.MAX_READ_DEPTH;
  static final DeviceLimits LIMITS =
      new DeviceLimits(
          16384,
          1 << 22,
          ScatterList.MAX_ENTRIES,
          MAX_MESSAGE_BYTES,
          READ_DEPTH,
          READ_DEPTH,
          MAX_MESSAGE_BYTES,
          Long.MAX_VALUE);

  /**
   * Sends of 8 KiB make a bulk stream a fifth slower. A quarter of the receives covers a credit's
   * round trip.
   */
  private static final SuggestedSizes SIZES = new SuggestedSizes(16 << 10, 192, 1 << 20);

  private static final Set<Capability> CAPABILITIES =
      Collections.unmodifiableSet(EnumSet.complementOf(EnumSet.of(Capability.SHARED_REGIONS)));

  /** Spells "shm", within a range that no IP address or InfiniBand subnet uses. */
  private static final long GID_PREFIX = 0x0173_686D_0000_0000L;

  private static final long LOCALLY_ADMINISTERED_MAC = 0x02L << 40;
  private static final int MTU = 4096;

  private final DriverContext context;
  private final Heap heap;
  private final SlotTable<ShmQueuePair> queuePairs;

  private final PeerChannels channels;
  private final BlockedSends blockedSends;

  private final PeerMappings mappings = new PeerMappings();
  private final GidEntry address;
  private long domains;

  public ShmDevice(DriverContext context) throws VerbsException {
    this.context = context;
    heap = new Heap();
    queuePairs = SlotTable.ofQueuePairs(heap.file());
    blockedSends = new BlockedSends(context.reactor());
    channels = new PeerChannels(this);
    context.own(heap::close);
    context.own(channels);
    context.own(blockedSends);
    context.own(mappings::close);
    long mac = LOCALLY_ADMINISTERED_MAC | context.id() >>> 24;
    address = new GidEntry(1, 0, new Gid(GID_PREFIX, context.id()), GidEntry.Type.OTHER, mac, MTU);
  }

  static boolean isShm(Gid gid) {
    return gid.high() == GID_PREFIX;
  }

  public DriverContext context() {
    return context;
  }

  public Heap heap() {
    return heap;
  }

  public PeerChannels channels() {
    return channels;
  }

  PeerMappings mappings() {
    return mappings;
  }

  BlockedSends blockedSends() {
    return blockedSends;
  }

  SlotTable<ShmQueuePair> queuePairs() {
    return queuePairs;
  }

  public Gid gid() {
    return address.gid();
  }

  /** The open queue pair with this number. */
  @Nullable ShmQueuePair queuePair(int number) {
    ShmQueuePair found = queuePairs.get(HeapLayout.queuePairSlot(number));
    return found != null && found.number() == number ? found : null;
  }

  @Override
  public String name() {
    return "shm0";
  }

  @Override
  public LinkType linkType() {
    return LinkType.MEMORY;
  }

  @Override
  public Set<Capability> capabilities() {
    return CAPABILITIES;
  }

  @Override
  public DeviceLimits limits() {
    return LIMITS;
  }

  @Override
  public SuggestedSizes suggestedSizes() {
    return SIZES;
  }

  @Override
  public List<Port> ports() {
    return List.of(new Port(1, true, List.of(address)));
  }

  @Override
  public List<GidEntry> gidsFor(InetAddress localAddress) {
    return AddressBook.isLocal(localAddress) ? List.of(address) : List.of();
  }

  @Override
  public boolean canReach(Gid peer) {
    try {
      return isShm(peer)
          && (!channels.to(peer.low()).isEmpty()
              || context.namespace().isTaken(PeerChannels.socketName(peer.low())));
    } catch (VerbsException e) {
      return false;
    }
  }

  @Override
  public ProtectionDomain createDomain() {
    context.checkOpen();
    ShmDomain domain = new ShmDomain(this, ++domains);
    context.own(domain);
    return domain;
  }

  @Override
  public CompletionQueue createCompletionQueue(int capacity) throws VerbsException {
    context.checkOpen();
    if (capacity < 1) {
      throw new IllegalArgumentException(
          "a completion queue has at least 1 entry, not " + capacity);
    }
    if (capacity > LIMITS.completionQueueDepth()) {
      throw new VerbsException(
          Reason.UNSUPPORTED,
          "a completion queue on shm has at most %d entries, not %d"
              .formatted(LIMITS.completionQueueDepth(), capacity));
    }
    ShmCompletionQueue queue = new ShmCompletionQueue(this, capacity);
    context.own(queue);
    return queue;
  }
}
