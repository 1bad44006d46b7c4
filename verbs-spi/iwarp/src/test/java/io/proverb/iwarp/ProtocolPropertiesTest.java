package io.proverb.iwarp;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.verbs.Access;
import io.proverb.verbs.Completion;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.ReceiveRequest;
import io.proverb.verbs.Retries;
import io.proverb.verbs.SendRequest;
import io.proverb.verbs.testkit.TestReactor;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.lifecycle.AfterProperty;

/** What must hold of MPA, DDP and RDMAP for any sizes, any cuts and any bytes. */
class ProtocolPropertiesTest {
  private final TestReactor reactor = new TestReactor();

  @AfterProperty
  void closeReactor() {
    reactor.close();
  }

  private static MpaFrame overTheWire(MpaFrame frame) throws ProtocolException {
    MpaFrame.Decoder decoder = new MpaFrame.Decoder(frame.kind());
    MpaFrame decoded = null;
    for (byte b : Bytes.remaining(frame.encode())) {
      assertNull(decoded);
      decoder.room().put(b);
      decoded = decoder.decode();
    }
    return decoded;
  }

  /** Lets two ends talk until both are silent. */
  private static void exchange(Core a, Core b, long seed) throws Fault {
    Random random = new Random(seed);
    for (boolean busy = true; busy; ) {
      byte[] forth = a.write();
      Bytes.feed(b.parser, forth, () -> 1 + random.nextInt(1 << random.nextInt(17)));
      byte[] back = b.write();
      Bytes.feed(a.parser, back, () -> 1 + random.nextInt(1 << random.nextInt(17)));
      busy = forth.length + back.length > 0;
    }
  }

  @Property(tries = 200)
  void shouldLeaveBothEndsOfAHandshakeAgreeing(
      @ForAll @Size(4) List<@IntRange(max = 128) Integer> depths,
      @ForAll @Size(2) List<Boolean> crc,
      @ForAll Rtr rtr,
      @ForAll @Size(max = 508) byte[] data)
      throws Exception {
    Options asking = new Options(crc.get(0), 2, rtr, 1000, 1000, Duration.ZERO);
    Options answering = new Options(crc.get(1), 2, Rtr.ANY, 1000, 1000, Duration.ZERO);
    var offer =
        new ConnectParameters(depths.get(0), depths.get(1), Retries.NO_RNR, ByteBuffer.wrap(data));
    var answer = new ConnectParameters(depths.get(2), depths.get(3), Retries.NO_RNR);

    MpaFrame request = overTheWire(Agreement.request(offer, asking));
    Agreement responder = Agreement.ofResponder(request, answer, answering);
    MpaFrame reply = overTheWire(responder.reply(request, answer.privateData()));
    Agreement initiator = Agreement.ofInitiator(reply, offer, asking);

    assertEquals(offer, request.parameters());
    assertEquals(crc.contains(true), initiator.crc());
    assertEquals(crc.contains(true), responder.crc());
    assertEquals(rtr == Rtr.ANY ? Rtr.WRITE : rtr, initiator.rtr());
    assertEquals(initiator.rtr(), responder.rtr());
    assertTrue(initiator.ord() <= responder.ird() && responder.ord() <= initiator.ird());
  }

  @Property(tries = 300)
  void shouldRefuseOrReadExactlyAnyMpaHeader(
      @ForAll byte flags,
      @ForAll @IntRange(max = 3) int revision,
      @ForAll @IntRange(max = 600) int length) {
    MpaFrame.Decoder decoder = new MpaFrame.Decoder(MpaFrame.Kind.REQUEST);
    decoder
        .room()
        .put(Bytes.hex(Bytes.REQUEST + "%02x%02x%04x".formatted(flags, revision, length)));
    if (revision > 2 || length > 512 || (revision == 2 && (flags & 0x30) == 0x10 && length < 4)) {
      assertThrows(ProtocolException.class, decoder::decode);
    } else {
      assertDoesNotThrow(decoder::decode);
      assertEquals(length, decoder.room().remaining());
    }
  }

  @Property(tries = 60)
  void shouldDeliverAnyMixOfOperationsIntactAndInOrder(
      @ForAll @Size(min = 1, max = 8) List<@IntRange(max = 140_000) Integer> sizes,
      @ForAll @IntRange(min = 128, max = 64768) int maxUlpdu,
      @ForAll @IntRange(min = 1, max = 3) int readDepth,
      @ForAll boolean crc,
      @ForAll long seed)
      throws Exception {
    Random random = new Random(seed);
    Agreement agreed = Core.agreed(crc, readDepth, maxUlpdu);
    try (Core a = new Core(reactor, agreed);
        Core b = new Core(reactor, agreed)) {
      List<Region> sinks = new ArrayList<>();
      for (int size : sizes) {
        int id = sinks.size();
        int kind = random.nextInt(3);
        int cut = random.nextInt(size + 1);
        Region source = (kind == 2 ? b : a).region(Bytes.random(size, id), Access.REMOTE_READ);
        Region sink = (kind == 2 ? a : b).region(new byte[size], Access.REMOTE_WRITE);
        SendRequest request = new SendRequest();
        if (kind == 0) {
          b.receives.add(
              new ReceiveRequest().receive(id).add(sink, 0, size - cut).add(sink, size - cut, cut));
          request.send(id).add(source, 0, cut).add(source, cut, size - cut);
        } else if (kind == 1) {
          request
              .write(id, sink.address(), sink.remoteKey())
              .add(source, 0, cut)
              .add(source, cut, size - cut);
        } else {
          request.read(id, source.address(), source.remoteKey()).add(sink, 0, size);
        }
        a.sends.add(request.signalled());
        sinks.add(sink);
      }
      exchange(a, b, seed);

      List<Completion> done = a.poll();
      assertEquals(sizes.size(), done.size());
      for (int id = 0; id < sizes.size(); id++) {
        assertEquals(id, done.get(id).id());
        assertArrayEquals(
            Bytes.random(sizes.get(id), id), Core.content(sinks.get(id), sizes.get(id)));
      }
    }
  }

  @Property(tries = 200)
  void shouldPlaceNothingOfAnFpduWithAFlippedBit(
      @ForAll @IntRange(min = 1, max = 40) int size, @ForAll @IntRange(min = 16, max = 999) int bit)
      throws Exception {
    try (Core core = new Core(reactor, Core.agreed(true, 1, 1000))) {
      Region region = core.region(new byte[size], Access.REMOTE_WRITE);
      String header = "c140 %08x %016x".formatted(region.remoteKey(), region.address());
      byte[] frame = Bytes.fpdu(header + "ff".repeat(size), true);
      frame[2 + bit / 8 % (frame.length - 2)] ^= (byte) (1 << bit % 8);

      assertThrows(Fault.class, () -> Bytes.feed(core.parser, frame, () -> 3));
      assertArrayEquals(new byte[size], Core.content(region, size));
    }
  }

  @Property(tries = 300)
  void shouldWriteOnlyWhatLiesWhollyInsideTheWindow(
      @ForAll @IntRange(min = -40, max = 70) int offset,
      @ForAll @IntRange(min = 1, max = 70) int size)
      throws Exception {
    try (Core core = new Core(reactor, Core.agreed(false, 1, 1000))) {
      Region region = core.region(new byte[192], Access.LOCAL);
      Window window = core.domain.createWindow(region, 64, 64, Access.REMOTE_WRITE);
      String header = "c140 %08x %016x".formatted(window.remoteKey(), window.address() + offset);
      byte[] frame = Bytes.fpdu(header + "ff".repeat(size), false);
      byte[] expected = new byte[192];
      if (offset >= 0 && offset + size <= 64) {
        Bytes.feed(core.parser, frame, () -> 5);
        Arrays.fill(expected, 64 + offset, 64 + offset + size, (byte) -1);
      } else {
        Fault fault = assertThrows(Fault.class, () -> Bytes.feed(core.parser, frame, () -> 5));
        assertEquals(TerminateCode.OUT_OF_BOUNDS, fault.code());
      }
      assertArrayEquals(expected, Core.content(region, 192));
    }
  }

  @Property(tries = 400)
  void shouldTouchOnlyThePostedReceiveWhateverSegmentArrives(
      @ForAll @IntRange(max = 3) int ddpFlags,
      @ForAll @IntRange(max = 8) int opcode,
      @ForAll boolean inSequence,
      @ForAll @Size(max = 120) byte[] rest)
      throws Exception {
    try (Core core = new Core(reactor, Core.agreed(false, 1, 1000))) {
      Region region = core.region(new byte[256], Access.LOCAL);
      core.receives.add(new ReceiveRequest().receive(0).add(region, 0, 32));
      String fields =
          inSequence ? "00000000 %08x 00000001 00000000".formatted(opcode == 1 ? 1 : 0) : "";
      String control = "%02x %02x".formatted(ddpFlags << 6 | 1, 0x40 | opcode);
      try {
        Bytes.feed(core.parser, Bytes.fpdu(control + fields + Bytes.hex(rest), false), () -> 7);
      } catch (Fault fault) {
        assertEquals(List.of(), core.poll());
        assertTrue(fault.code() != null || opcode == 7);
      }
      assertArrayEquals(new byte[224], Arrays.copyOfRange(Core.content(region, 256), 32, 256));
    }
  }

  @Property(tries = 60)
  void shouldKeepPaddedFpdusInTheFirstTcpSegmentOfAWriteWithCrc(
      @ForAll @Size(max = 10) List<@IntRange(max = 3000) Integer> sizes) throws Exception {
    try (Core core = new Core(reactor, Core.agreed(true, 1, 64768))) {
      Region source = core.region(new byte[3000], Access.LOCAL);
      sizes.forEach(size -> core.sends.add(new SendRequest().send(0).add(source, 0, size)));
      int payload = 0;
      for (byte[] write = core.write(); write.length > 0; write = core.write()) {
        for (int end = 0; end < write.length; ) {
          int length = 2 + ByteBuffer.wrap(write).getChar(end);
          payload += length - 20;
          end += (length + 3) / 4 * 4 + 4;
          assertTrue(length % 4 == 0 || end <= 1200);
        }
      }
      assertEquals(sizes.stream().mapToInt(size -> size).sum(), payload);
    }
  }
}
