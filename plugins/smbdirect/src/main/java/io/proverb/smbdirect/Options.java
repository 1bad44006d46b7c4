package io.proverb.smbdirect;

import io.proverb.plugin.Domain;
import io.proverb.plugin.Endpoint;
import io.proverb.settings.Setting;
import io.proverb.settings.Settings;
import io.proverb.verbs.Device;
import io.proverb.verbs.LinkType;
import io.proverb.verbs.SuggestedSizes;
import java.time.Duration;
import java.util.List;

/** What one end wants: the user's settings, with the device's suggestions for those left alone. */
record Options(
    int credits,
    int sendSize,
    int receiveSize,
    int fragmentedSize,
    int readWriteSize,
    Duration keepalive,
    Duration keepaliveTimeout,
    boolean silenceIsLoss) {
  private static final int USUAL_SEND_SIZE = 1364;
  private static final int KIB = 1024;
  private static final int MIB = KIB * KIB;

  /** Windows refuses a connector that prefers longer sends. */
  private static final int WINDOWS_MAX_SEND_SIZE = 8136;

  /** Below this PreferredSendSize, ksmbd answers with a MaxFragmentedSize that must be refused. */
  private static final int KSMBD_MIN_SEND_SIZE = 1029;

  /** Suggested sizes give way until this many buffers fit the allowance. */
  private static final int WORKABLE_BUFFERS = 32;

  static final Setting<Integer> CREDITS =
      Setting.count(
          "credits",
          255,
          1,
          Wire.MAX_CREDITS,
          "Sends that may be in flight in each direction: what this end asks for, and the most that it grants. A provider may suggest another default.");
  static final Setting<Long> MAX_SEND_SIZE =
      Setting.size(
          "max-send-size",
          USUAL_SEND_SIZE,
          Wire.MIN_RECEIVE_SIZE,
          2 * MIB,
          "Longest single send, with its 24-byte header. Longer messages go in fragments. A provider may suggest another default.");
  static final Setting<Long> MAX_RECEIVE_SIZE =
      Setting.size(
          "max-receive-size",
          8 * KIB,
          Wire.MIN_RECEIVE_SIZE,
          2 * MIB,
          "Longest single send that this end takes. A provider may suggest a larger default.");
  static final Setting<Long> MAX_FRAGMENTED_SIZE =
      Setting.size(
          "max-fragmented-size",
          MIB,
          Wire.MIN_FRAGMENTED_SIZE,
          256 * MIB,
          "Longest message that this end takes, and the unread bytes at which it holds the peer back.");
  static final Setting<Long> MAX_READ_WRITE_SIZE =
      Setting.size(
          "max-read-write-size",
          8 * MIB,
          4 * KIB,
          KIB * MIB,
          "Most bytes in one RDMA read or write. A client takes the lower of its own and the server's.");
  static final Setting<Duration> KEEPALIVE =
      Setting.duration(
          "keepalive",
          Duration.ofMinutes(2),
          Duration.ZERO,
          Duration.ofHours(24),
          "Silence after which the peer is probed. 0 never probes.");
  static final Setting<Duration> KEEPALIVE_TIMEOUT =
      Setting.duration(
          "keepalive-timeout",
          Duration.ofSeconds(5),
          Duration.ofMillis(1),
          Duration.ofHours(1),
          "Further silence after which a probed peer counts as lost. Unless this or keepalive is set, only a peer whose host no longer answers does, so a paused one is waited for.");
  static final List<Setting<?>> SETTINGS =
      List.of(
          CREDITS,
          MAX_SEND_SIZE,
          MAX_RECEIVE_SIZE,
          MAX_FRAGMENTED_SIZE,
          MAX_READ_WRITE_SIZE,
          KEEPALIVE,
          KEEPALIVE_TIMEOUT);

  static Options of(Endpoint endpoint, Domain domain, boolean connector) {
    Settings settings = endpoint.settings();
    Device device = domain.device();
    int credits = settings.get(CREDITS);
    int sendSize = settings.get(MAX_SEND_SIZE).intValue();
    int receiveSize = settings.get(MAX_RECEIVE_SIZE).intValue();
    int fragmentedSize = settings.get(MAX_FRAGMENTED_SIZE).intValue();

    SuggestedSizes suggested = device.suggestedSizes();
    if (suggested.receiveDepth() > 0 && !settings.isSet(CREDITS)) {
      credits = Math.min(suggested.receiveDepth(), Wire.MAX_CREDITS);
    }
    if (suggested.sendBytes() > 0) {
      int size = suggested.sendBytes() + DataHeader.PAYLOAD_OFFSET;
      if (!settings.isSet(MAX_SEND_SIZE)) {
        boolean mayMeetWindows = connector && device.linkType() != LinkType.MEMORY;
        sendSize = mayMeetWindows ? Math.min(size, WINDOWS_MAX_SEND_SIZE) : size;
      }
      if (!settings.isSet(MAX_RECEIVE_SIZE)) {
        receiveSize = Math.max(receiveSize, affordable(size, domain, endpoint));
      }
    }
    if (connector) {
      // ksmbd drops a request that states exactly the minimum for either of these.
      receiveSize = Math.max(receiveSize, Wire.MIN_RECEIVE_SIZE + 1);
      fragmentedSize = Math.max(fragmentedSize, Wire.MIN_FRAGMENTED_SIZE + 1);
    }
    int longest = device.limits().messageBytes();
    return new Options(
        credits,
        Math.min(sendSize, longest),
        Math.min(receiveSize, longest),
        fragmentedSize,
        Math.min(settings.get(MAX_READ_WRITE_SIZE).intValue(), longest),
        settings.get(KEEPALIVE),
        settings.get(KEEPALIVE_TIMEOUT),
        settings.isSet(KEEPALIVE) || settings.isSet(KEEPALIVE_TIMEOUT));
  }

  private static int affordable(int size, Domain domain, Endpoint endpoint) {
    long most = Math.max(domain.allowance() / WORKABLE_BUFFERS, 8 * KIB);
    if (size <= most) {
      return size;
    }
    endpoint.note("max-receive-size is " + most + ", not " + size + ", to save registered memory");
    return (int) most;
  }

  NegotiateRequest request() {
    // The preferred size only bounds what is sent, so stating more than sendSize is harmless.
    return new NegotiateRequest(
        Wire.VERSION,
        Wire.VERSION,
        credits,
        Math.max(sendSize, KSMBD_MIN_SEND_SIZE),
        receiveSize,
        fragmentedSize);
  }
}
