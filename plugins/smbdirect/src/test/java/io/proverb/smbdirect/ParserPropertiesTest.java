package io.proverb.smbdirect;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.Retries;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.ConnectException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

/** Any bytes either decode to something safe, or are refused as the peer's fault. */
@PropertyDefaults(tries = 300, edgeCases = EdgeCasesMode.NONE)
class ParserPropertiesTest {
  private static final Options OWN =
      new Options(255, 1364, 8192, 1 << 20, 8 << 20, Duration.ZERO, Duration.ZERO, false);

  /** Captured messages with one 32-bit field replaced, some of them cut short. */
  @Provide
  Arbitrary<byte[]> damaged() {
    return Combinators.combine(
            Arbitraries.of("negotiate-request", "negotiate-response", "first-grant", "write-1")
                .map(Frames::captured),
            Arbitraries.integers().between(0, 7),
            Arbitraries.oneOf(Arbitraries.integers(), Arbitraries.integers().between(-8, 140)),
            Arbitraries.of(0, 0, 0, 0, 1, 12, 20))
        .as(
            (bytes, field, value, cut) ->
                Arrays.copyOf(
                    Frames.with32(bytes, 4 * field % bytes.length, value), bytes.length - cut));
  }

  @Property
  void shouldDecodeADataHeaderExactlyWhenItsPayloadLiesInsideTheMessage(
      @ForAll("damaged") byte[] bytes) throws ProtocolException {
    var header = new DataHeader();
    MemorySegment memory = MemorySegment.ofArray(bytes);
    if (!isValid(bytes)) {
      assertThrows(ProtocolException.class, () -> header.decode(memory, 0, bytes.length));
      return;
    }
    header.decode(memory, 0, bytes.length);
    Frames.Data expected = Frames.Data.of(bytes);
    assertEquals(expected.requested(), header.creditsRequested());
    assertEquals(expected.granted(), header.creditsGranted());
    assertEquals((expected.flags() & 1) == 1, header.responseRequested());
    assertEquals(Integer.toUnsignedLong(expected.remaining()), header.remainingDataLength());
    assertEquals(expected.offset(), header.dataOffset());
    assertEquals(expected.length(), header.dataLength());
  }

  private static boolean isValid(byte[] bytes) {
    if (bytes.length < 20) {
      return false;
    }
    Frames.Data data = Frames.Data.of(bytes);
    return data.requested() > 0
        && data.offset() >= (data.length() == 0 ? 0 : 24)
        && data.offset() % 8 == 0
        && data.length() >= 0
        && data.length() <= bytes.length - data.offset();
  }

  @Property
  void shouldEncodeADataHeaderAsTheSpecificationLaysItOut(
      @ForAll char requested,
      @ForAll char granted,
      @ForAll boolean probe,
      @ForAll @IntRange(max = 64) int length,
      @ForAll @IntRange int remaining) {
    var header = new DataHeader();
    header.set(requested, granted, probe, length, remaining);
    byte[] bytes = new byte[24 + length];
    int headerBytes = header.encode(MemorySegment.ofArray(bytes), 0);
    assertArrayEquals(
        Frames.data(requested, granted, probe ? 1 : 0, remaining, new byte[length]),
        Arrays.copyOf(bytes, headerBytes + length));
  }

  @Property
  void shouldSettleOnWorkableTermsOrRefuseTheRequest(@ForAll("damaged") byte[] bytes) {
    try {
      NegotiateRequest request = NegotiateRequest.decode(MemorySegment.ofArray(bytes));
      request.check();
      assertWorkable(Terms.of(OWN, request));
    } catch (ProtocolException e) {
      assertTrue(e.getMessage().contains("below the minimum"), e.getMessage());
    }
  }

  @Property
  void shouldSettleOnWorkableTermsOrRefuseTheResponse(@ForAll("damaged") byte[] bytes)
      throws IOException {
    try {
      NegotiateResponse response = NegotiateResponse.decode(MemorySegment.ofArray(bytes));
      response.check(OWN.receiveSize());
      assertWorkable(Terms.of(OWN, response));
    } catch (ProtocolException | ConnectException e) {
      assertTrue(e.getMessage().contains("SMB Direct"), e.getMessage());
    }
  }

  private static void assertWorkable(Terms terms) {
    assertTrue(terms.sendSize() >= 128 && terms.sendSize() <= OWN.sendSize());
    assertTrue(terms.receiveSize() >= 128 && terms.receiveSize() <= OWN.receiveSize());
    assertTrue(terms.readWriteSize() >= 0 && terms.readWriteSize() <= OWN.readWriteSize());
    assertTrue(terms.peerFragmentedSize() >= 131_072 && terms.peerTarget() >= 1);
  }

  @Property
  void shouldEndAMessageOnlyWithExactlyTheBytesThatArrived(
      @ForAll @Size(max = 40) List<@IntRange(max = 15) Integer> lengthsAndRemainders) {
    var reassembly = new Reassembly(5);
    int arrived = 0;
    try {
      for (int both : lengthsAndRemainders) {
        arrived += both % 4;
        int ended = reassembly.onFragment(both % 4, both / 4);
        assertEquals(both % 4 > 0 && both / 4 == 0 ? arrived : 0, ended);
        assertTrue(arrived <= 5);
        arrived -= ended;
      }
    } catch (ProtocolException e) {
      assertTrue(e.getMessage().contains("bytes"), e.getMessage());
    }
  }

  @Property
  void shouldKeepAnyBlobWithinTheOfferedDepth(@ForAll @Size(max = 12) byte[] blob) {
    int unstated = ConnectParameters.UNSTATED;
    int depth =
        ReadDepths.outbound(
            ScriptedPeer.USUAL,
            new ConnectParameters(unstated, unstated, Retries.NO_RNR, ByteBuffer.wrap(blob)));
    assertTrue(depth >= 0 && depth <= 16);
  }
}
