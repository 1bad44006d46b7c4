package io.proverb.iwarp;

import io.proverb.settings.Setting;
import io.proverb.settings.Settings;
import java.time.Duration;
import java.util.List;

/**
 * The provider's settings, as they apply to one connection or listener.
 *
 * @param maxUlpdu the longest segment for any peer. Adapters may not take a frame that is longer
 *     than a TCP segment
 * @param longUlpdu the longest for a peer that has said that it takes any
 */
record Options(
    boolean crc, int revision, Rtr rtr, int maxUlpdu, int longUlpdu, Duration handshakeTimeout) {
  static final Setting<Boolean> CRC =
      Setting.flag(
          "iwarp-crc",
          false,
          "Ask for a CRC32c on every frame. It is used in both directions if either end asks.");
  static final Setting<Integer> REVISION =
      Setting.count(
          "iwarp-mpa-revision", 2, 1, 2, "MPA revision to connect with. A listener takes both.");
  static final Setting<Rtr> RTR =
      Setting.choice(
          "iwarp-rtr",
          Rtr.ANY,
          "Ready-to-receive messages to offer when connecting. With none, peer-to-peer mode is off and the listening end cannot send first.");
  static final Setting<Long> MAX_ULPDU =
      Setting.size(
          "iwarp-max-ulpdu",
          64768,
          128,
          64768,
          "Largest DDP segment to send, header included. Unless it is set, a peer other than Proverb gets frames that fit one TCP segment.");
  static final Setting<Duration> HANDSHAKE_TIMEOUT =
      Setting.duration(
          "iwarp-handshake-timeout",
          Duration.ofSeconds(5),
          Duration.ofMillis(10),
          Duration.ofHours(1),
          "How long a listener waits for a new peer's MPA request, and then for its ready-to-receive message.");
  static final List<Setting<?>> DECLARED =
      List.of(CRC, REVISION, RTR, MAX_ULPDU, HANDSHAKE_TIMEOUT);

  static Options of(Settings settings) {
    int longUlpdu = settings.get(MAX_ULPDU).intValue();
    int oneSegment = Fpdu.ONE_TCP_SEGMENT - Fpdu.LENGTH_BYTES - Fpdu.CRC_BYTES;
    return new Options(
        settings.get(CRC),
        settings.get(REVISION),
        settings.get(RTR),
        settings.isSet(MAX_ULPDU) ? longUlpdu : oneSegment,
        longUlpdu,
        settings.get(HANDSHAKE_TIMEOUT));
  }
}
