package io.proverb.smbdirect;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.proverb.settings.Settings;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.Device;
import io.proverb.verbs.LinkType;
import io.proverb.verbs.Retries;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** IRD and ORD on iWARP, where they may come in the legacy blob. */
class ReadDepthsTest extends OnSimulation {
  private static final int UNSTATED = ConnectParameters.UNSTATED;

  private Device device;

  @BeforeEach
  void openAnIwarpDevice() throws IOException {
    host.provider().device().linkType(LinkType.IWARP);
    device = host.provider().open(sim.newReactor(), Settings.DEFAULTS).devices().getFirst();
  }

  private static ConnectParameters stating(int ord, int ird, String blob) {
    return new ConnectParameters(
        ord, ird, Retries.NO_RNR, ByteBuffer.wrap(HexFormat.of().parseHex(blob)));
  }

  @Test
  void shouldOfferABigEndianBlobOnIwarpOnly() throws IOException {
    assertEquals(stating(16, 16, "0000001000000010"), ReadDepths.offer(device));
    Device roce =
        sim.addHost().provider().open(sim.newReactor(), Settings.DEFAULTS).devices().getFirst();
    assertEquals(stating(16, 16, ""), ReadDepths.offer(roce));
  }

  @ParameterizedTest
  @ValueSource(strings = {"0000000400000002", "0400000002000000"})
  void shouldTakeTheBlobInEitherByteOrderWhereMpaIsSilent(String blob) throws IOException {
    assertEquals(
        stating(4, 2, "0000000400000002"),
        ReadDepths.answer(device, stating(UNSTATED, UNSTATED, blob)));
  }

  @Test
  void shouldTrustMpaOverTheBlobThatCifsSends() throws IOException {
    assertEquals(8, ReadDepths.answer(device, stating(0, 8, "2000000001000000")).initiatorDepth());
  }

  @Test
  void shouldHeedTheBlobWhereTheAdapterReportsItsOwnMaximum() throws IOException {
    assertEquals(
        4, ReadDepths.answer(device, stating(32, 32, "0000000400000002")).initiatorDepth());
  }

  @Test
  void shouldRejectABlobWithAZero() {
    assertThrows(
        ProtocolException.class,
        () -> ReadDepths.answer(device, stating(UNSTATED, UNSTATED, "0000000000000001")));
  }

  @Test
  void shouldAssumeOneReadWhenNothingIsStated() throws IOException {
    assertEquals(stating(1, 1, ""), ReadDepths.answer(device, stating(UNSTATED, UNSTATED, "")));
  }

  @ParameterizedTest
  @CsvSource({
    "-1, 0000000100000008, 1",
    "-1, 0000000800000004, 4",
    "-1, '', 1",
    "9, '', 9",
    "32, 0000000400000004, 4",
    "2, 0000000400000004, 2"
  })
  void shouldReadNoDeeperThanTheListenerAllows(int ird, String blob, int expected) {
    assertEquals(expected, ReadDepths.outbound(ReadDepths.offer(device), stating(ird, ird, blob)));
  }
}
