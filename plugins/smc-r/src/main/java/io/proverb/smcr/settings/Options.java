package io.proverb.smcr.settings;

import io.proverb.settings.Setting;
import io.proverb.settings.Settings;
import io.proverb.smcr.wire.Clc;
import io.proverb.smcr.wire.Version;
import io.proverb.verbs.Device;
import io.proverb.verbs.Retries;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The protocol's settings, read once. A link group keeps those of its first connection (rule 5).
 */
public final class Options {
  public static final int MIN_DEPTH = 2;
  public static final int MAX_DEPTH = 2048;
  public static final int DEFAULT_SENDS = 16;
  public static final int DEFAULT_RECEIVES = 48;

  private static final Pattern EID_FORM = Pattern.compile("[A-Z0-9][A-Z0-9.-]{0,31}");

  static final Setting<Integer> MAX_SEND_WR =
      Setting.count(
          "max-send-wr",
          DEFAULT_SENDS,
          MIN_DEPTH,
          MAX_DEPTH,
          "Messages that one link may have in flight, for all its connections together.");
  static final Setting<Integer> MAX_RECV_WR =
      Setting.count(
          "max-recv-wr",
          DEFAULT_RECEIVES,
          MIN_DEPTH,
          MAX_DEPTH,
          "Receives that one link keeps posted. Left alone, the provider may choose more.");
  private static final Setting<Long> RMB_SIZE =
      Setting.size(
          "rmb-size",
          256 << 10,
          Clc.MIN_RING,
          Clc.MAX_RING,
          "The ring that a connection receives into, rounded up to a power of two. Left alone, the"
              + " provider may choose another size.");
  private static final Setting<List<String>> EID =
      Setting.of(
          "eid",
          "PROVERB",
          "up to 8 names separated by commas, each up to 32 of A-Z, 0-9, '.' and '-' and starting"
              + " with a letter or digit",
          Options::parseEids,
          "Enterprise IDs. Version 2 connects only ends that have one in common.");
  private static final Setting<Version> VERSION =
      Setting.of(
          "version",
          Version.V2_1.toString(),
          "1, 2 or 2.1",
          text -> Stream.of(Version.values()).filter(v -> v.toString().equals(text)).findAny(),
          "The highest version of SMC-R to speak.");
  private static final Setting<Integer> MAX_LINKS =
      Setting.count(
          "max-links",
          2,
          1,
          2,
          "Links in a group. A second one, on a second port, gives failover.");
  private static final Setting<Integer> MAX_GROUP_CONNECTIONS =
      Setting.count(
          "max-group-connections",
          Clc.Limits.FIXED.connections(),
          Clc.Limits.MIN_CONNECTIONS,
          Clc.Limits.FIXED.connections(),
          "Connections that share one link group. Further ones get another group.");
  private static final Setting<Duration> KEEPALIVE =
      Setting.duration(
          "keepalive",
          Duration.ofSeconds(30),
          Duration.ofMillis(100),
          Duration.ofHours(24),
          "How long a link may be silent before it is tested.");
  private static final Setting<Duration> LINK_TIMEOUT =
      Setting.duration(
          "link-timeout",
          Duration.ofSeconds(4),
          Duration.ofMillis(100),
          Duration.ofHours(24),
          "How long the peer may take to answer on a link before the link is given up. Left alone,"
              + " a Proverb peer may pause for as long as its device still acknowledges.");
  private static final Setting<Duration> IDLE_TIMEOUT =
      Setting.duration(
          "idle-timeout",
          Duration.ofMinutes(10),
          Duration.ZERO,
          Duration.ofHours(24),
          "How long a link group with no connections is kept for the next one.");
  private static final Setting<Boolean> RNR_CREDITS =
      Setting.flag(
          "rnr-credits",
          true,
          "Whether to count the receives of a Proverb peer, so that no send finds it not ready.");
  private static final Setting<Integer> RNR_RETRY =
      Setting.count(
          "rnr-retry",
          Retries.ENDLESS,
          0,
          Retries.ENDLESS,
          "Repeats of a send that finds the receiver not ready; 7 means no limit. Less is safe only"
              + " with credits.");

  private static final Setting<Boolean> SHARED_CURSORS =
      Setting.flag(
          "shared-cursors",
          true,
          "Whether two Proverb ends that can map each other's memory keep a stream's cursors there,"
              + " in place of sending them in messages.");

  public static final List<Setting<?>> DECLARED =
      List.of(
          MAX_SEND_WR,
          MAX_RECV_WR,
          RMB_SIZE,
          EID,
          VERSION,
          MAX_LINKS,
          MAX_GROUP_CONNECTIONS,
          KEEPALIVE,
          LINK_TIMEOUT,
          IDLE_TIMEOUT,
          RNR_CREDITS,
          RNR_RETRY,
          SHARED_CURSORS);

  public final Settings settings;
  public final int sends;
  public final List<String> eids;
  public final Version version;
  public final Clc.Limits limits;
  public final long keepaliveNs;
  public final long linkTimeoutNs;
  public final long idleTimeoutNs;
  public final boolean credits;
  public final int rnrRetry;
  public final boolean sharedCursors;

  /** Whether the user left it to Proverb how long a peer may take to answer. */
  public final boolean outwaitsPauses;

  private final int receives;
  private final int ringBytes;

  public Options(Settings settings) {
    this.settings = settings;
    sends = settings.get(MAX_SEND_WR);
    receives = settings.get(MAX_RECV_WR);
    ringBytes = settings.get(RMB_SIZE).intValue();
    eids = settings.get(EID);
    version = settings.get(VERSION);
    limits = new Clc.Limits(settings.get(MAX_GROUP_CONNECTIONS), settings.get(MAX_LINKS));
    keepaliveNs = settings.get(KEEPALIVE).toNanos();
    linkTimeoutNs = settings.get(LINK_TIMEOUT).toNanos();
    idleTimeoutNs = settings.get(IDLE_TIMEOUT).toNanos();
    credits = settings.get(RNR_CREDITS);
    rnrRetry = settings.get(RNR_RETRY);
    sharedCursors = settings.get(SHARED_CURSORS);
    outwaitsPauses = !settings.isSet(LINK_TIMEOUT);
  }

  private static Optional<List<String>> parseEids(String text) {
    List<String> names =
        Stream.of(text.toUpperCase(Locale.ROOT).split(",", -1)).map(String::strip).toList();
    boolean valid =
        names.size() <= Clc.MAX_EIDS && names.stream().allMatch(EID_FORM.asMatchPredicate());
    return valid ? Optional.of(names) : Optional.empty();
  }

  /** The receives to post on this device. */
  public int receives(Device device) {
    int suggested = device.suggestedSizes().receiveDepth();
    return suggested == 0 || settings.isSet(MAX_RECV_WR)
        ? receives
        : Math.clamp(suggested, MIN_DEPTH, MAX_DEPTH);
  }

  /**
   * The size of a ring on this device: a power of two. One with shared cursors costs only what its
   * backlog needs, and at twice the size the writer less often meets lines in the reader's cache.
   */
  public int ringBytes(Device device, boolean shared) {
    long suggested = device.suggestedSizes().ringBytes() * (shared ? 2L : 1L);
    long bytes = suggested == 0 || settings.isSet(RMB_SIZE) ? ringBytes : suggested;
    return Integer.highestOneBit(Math.clamp(bytes, Clc.MIN_RING, Clc.MAX_RING) - 1) << 1;
  }
}
