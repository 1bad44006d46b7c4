package io.proverb.shm;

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

/** A driver's one device: its heap, its tables and its wires. */
final class ShmDevice implements Device {
  static final int MAX_MESSAGE_BYTES = 1 << 30;
  static final int READ_DEPTH = 255;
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

  /** Enough receives that a quarter of them covers a credit's round trip, in about 2 MiB. */
  private static final SuggestedSizes SIZES = new SuggestedSizes(8192, 192, 1 << 20);

  private static final Set<Capability> CAPABILITIES =
      Collections.unmodifiableSet(EnumSet.complementOf(EnumSet.of(Capability.SHARED_REGIONS)));

  /** Spells "shm", within a range that no IP address or InfiniBand subnet uses. */
  private static final long GID_PREFIX = 0x0173_686D_0000_0000L;

  private static final long LOCALLY_ADMINISTERED_MAC = 0x02L << 40;
  private static final int MTU = 4096;

  private final Context context;
  private final Heap heap;
  private final SlotTable<ShmQueuePair> queuePairs;
  private final SlotTable<Grant> keys;
  private final Wires wires;
  private final Stalls stalls;
  private final Reservations reservations = new Reservations();
  private final PeerMappings mappings = new PeerMappings();
  private final GidEntry address;
  private long domains;

  ShmDevice(Context context) throws VerbsException {
    this.context = context;
    heap = new Heap(reservations);
    queuePairs = SlotTable.ofQueuePairs(heap);
    keys = SlotTable.ofKeys(heap);
    stalls = new Stalls(context.reactor());
    wires = new Wires(this);
    context.own(heap);
    context.own(wires);
    context.own(stalls);
    context.own(mappings);
    long mac = LOCALLY_ADMINISTERED_MAC | context.id() >>> 24;
    address = new GidEntry(1, 0, new Gid(GID_PREFIX, context.id()), GidEntry.Type.OTHER, mac, MTU);
  }

  static boolean isShm(Gid gid) {
    return gid.high() == GID_PREFIX;
  }

  Context context() {
    return context;
  }

  Heap heap() {
    return heap;
  }

  Wires wires() {
    return wires;
  }

  Reservations reservations() {
    return reservations;
  }

  PeerMappings mappings() {
    return mappings;
  }

  Stalls stalls() {
    return stalls;
  }

  SlotTable<ShmQueuePair> queuePairs() {
    return queuePairs;
  }

  SlotTable<Grant> keys() {
    return keys;
  }

  Gid gid() {
    return address.gid();
  }

  /** The open queue pair with this number. */
  @Nullable ShmQueuePair queuePair(int number) {
    ShmQueuePair found = queuePairs.get(HeapLayout.queuePairSlot(number));
    return found != null && found.number() == number ? found : null;
  }

  /** The region or window with this key. */
  @Nullable Grant grant(int key) {
    Grant found = keys.get(HeapLayout.keySlot(key));
    return found != null && found.key == key ? found : null;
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
          && (!wires.to(peer.low()).isEmpty()
              || context.place().isTaken(Wires.socketName(peer.low())));
    } catch (VerbsException e) {
      return false;
    }
  }

  @Override
  public ProtectionDomain createDomain() {
    context.checkOpen();
    Domain domain = new Domain(this, ++domains);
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
