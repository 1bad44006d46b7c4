package io.proverb.smcr;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.smcr.stream.RingGeometry;
import io.proverb.smcr.wire.Cdc;
import io.proverb.smcr.wire.Clc;
import io.proverb.smcr.wire.ClcCodec;
import io.proverb.smcr.wire.LinkEnd;
import io.proverb.smcr.wire.Llc;
import io.proverb.smcr.wire.LlcCodec;
import io.proverb.smcr.wire.Version;
import io.proverb.verbs.Gid;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The codecs against what Linux sent. */
class CapturedBytesTest {
  private static final Gid SERVER = Gid.of(InetAddress.ofLiteral("192.0.2.2"));
  private static final Gid CLIENT = Gid.of(InetAddress.ofLiteral("192.0.2.3"));
  private static final long ADDRESS = 0xff290fdb445b0000L;

  private static Clc clc(String name) throws ProtocolException {
    return ClcCodec.decode(Linux.message(name));
  }

  private static Llc llc(String name) {
    return LlcCodec.decode(Linux.message(name));
  }

  @Test
  void shouldDecodeProposal() throws IOException {
    var offer = new Clc.V2Offer(CLIENT, Version.V2_1, List.of("PROVERB-LAB"), Clc.Limits.FIXED);
    assertEquals(new Clc.Proposal(0, null, offer, false), clc("proposal"));
  }

  @Test
  void shouldDecodeAccept() throws IOException {
    assertEquals(
        new Clc.Terms(
            false,
            Version.V2_1,
            true,
            0x54a1525400000002L,
            new LinkEnd(SERVER, 0x525400000002L, 0x11, 0x1b32d3, 1024),
            new Clc.Ring(0x3c2, ADDRESS, 1, 65_536, 1, false),
            "PROVERB-LAB",
            true,
            Clc.Limits.FIXED),
        clc("first-accept"));
  }

  /** Only the host name and a feature bit of SMC-D differ. */
  @ParameterizedTest
  @ValueSource(
      strings = {"proposal", "first-accept", "first-confirm", "later-accept", "later-confirm"})
  void shouldEncodeClcAsLinuxDoes(String name) throws IOException {
    ByteBuffer expected = Linux.message(name);
    if (name.equals("proposal")) {
      expected.put(107, (byte) 0);
    } else if (name.startsWith("first")) {
      expected.put(108, "proverb".getBytes(StandardCharsets.US_ASCII)).put(143, (byte) 0);
    }
    assertArrayEquals(expected.array(), ClcCodec.encode(clc(name)).array());
  }

  @Test
  void shouldDecodeLlc() {
    assertEquals(
        new Llc.ConfirmLink(true, CLIENT, 0x525400000003L, 0x11, 1, Clc.Limits.FIXED, true, 0),
        llc("confirm-link-response"));
    assertEquals(
        new Llc.AddLink(
            false,
            false,
            new LinkEnd(SERVER, 0x525400000002L, 0x12, 0x9ba462, 1024),
            2,
            true,
            List.of(new Llc.NewKey(0x3c2, 0x5b1, ADDRESS))),
        llc("add-link"));
    assertEquals(
        new Llc.ConfirmRkey(false, false, 0x619, 0xff290fdb44610000L, List.of()),
        llc("confirm-rkey"));
    assertEquals(new Llc.DeleteRkey(false, List.of(0x3c2), 0), llc("delete-rkey"));
    assertEquals(new Llc.DeleteLink(false, true, false, 0, 0x20000), llc("delete-group"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "add-link",
        "add-link-rejection",
        "confirm-rkey",
        "confirm-rkey-response",
        "delete-rkey",
        "delete-rkey-response",
        "delete-group"
      })
  void shouldEncodeLlcAsLinuxDoes(String name) {
    assertArrayEquals(Linux.message(name).array(), LlcCodec.encode(llc(name), true).array());
  }

  @Test
  void shouldDecodeCdc() {
    var cdc = new Cdc();
    assertTrue(cdc.read(MemorySegment.ofBuffer(Linux.message("cdc-full-ring")), 0));
    assertEquals(new Cdc().set(1, 2, 1L << 32, 0, Cdc.BLOCKED).toString(), cdc.toString());
    assertEquals(65_536, new RingGeometry(65_536).advance(0, cdc.producer()));
    assertTrue(cdc.read(MemorySegment.ofBuffer(Linux.message("cdc-close")), 0));
    assertEquals(Cdc.CLOSED, cdc.flags());
    assertEquals(100_000, new RingGeometry(65_536).advance(0, cdc.consumer()));
  }
}
