package io.proverb.smcr;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.smcr.stream.RingGeometry;
import io.proverb.smcr.wire.Cdc;
import io.proverb.smcr.wire.Clc;
import io.proverb.smcr.wire.ClcCodec;
import io.proverb.smcr.wire.ClcReader;
import io.proverb.smcr.wire.LinkEnd;
import io.proverb.smcr.wire.Llc;
import io.proverb.smcr.wire.LlcCodec;
import io.proverb.smcr.wire.PeerId;
import io.proverb.smcr.wire.Subnet;
import io.proverb.smcr.wire.Version;
import io.proverb.verbs.Gid;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;

/** What holds of the CLC, LLC and CDC codecs for any input. */
class CodecPropertiesTest {
  private static Gid gid(Random random) {
    return new Gid(random.nextLong() | 1, random.nextLong());
  }

  private static LinkEnd end(Random random) {
    return new LinkEnd(
        gid(random),
        random.nextLong(1L << 48),
        random.nextInt(1 << 24),
        random.nextInt(1 << 24),
        256 << random.nextInt(5));
  }

  private static Clc.Limits limits(Random random) {
    return new Clc.Limits(random.nextInt(256), random.nextInt(256));
  }

  private static <T> List<T> some(Random random, int least, int most, Supplier<T> maker) {
    return Stream.generate(maker).limit(random.nextInt(least, most + 1)).toList();
  }

  private static Clc proposal(Random random) {
    List<Subnet> subnets =
        random.nextBoolean()
            ? List.of(
                new Subnet(
                    new Gid(0, 0xFFFF00000000L | random.nextLong(1L << 32)), random.nextInt(33)))
            : some(random, 1, 8, () -> new Subnet(gid(random), random.nextInt(129)));
    Version version = Version.ofRelease(random.nextInt(2));
    int offers = random.nextInt(1, 4);
    boolean proverb = random.nextBoolean();
    return new Clc.Proposal(
        proverb ? PeerId.random(random) : random.nextLong(),
        (offers & 1) == 0 ? null : new Clc.V1Offer(gid(random), random.nextLong(1L << 48), subnets),
        (offers & 2) == 0
            ? null
            : new Clc.V2Offer(
                gid(random),
                version,
                some(random, 0, 8, () -> "E".repeat(random.nextInt(1, 33))),
                version == Version.V2 ? Clc.Limits.FIXED : limits(random)),
        proverb && (offers & 3) != 0 && random.nextBoolean());
  }

  private static Clc terms(Random random) {
    boolean first = random.nextBoolean();
    Version version = Version.values()[random.nextInt(first ? 3 : 2)];
    boolean proverb = random.nextBoolean();
    return new Clc.Terms(
        random.nextBoolean(),
        version,
        first,
        proverb ? PeerId.random(random) : random.nextLong(),
        end(random),
        new Clc.Ring(
            random.nextInt(),
            random.nextLong(),
            random.nextInt(1, 256),
            Clc.MIN_RING << random.nextInt(16),
            random.nextInt(),
            proverb && random.nextBoolean()),
        version.isV2() ? "EID" : "",
        !first || !version.isV2() || random.nextBoolean(),
        version == Version.V2_1 ? limits(random) : Clc.Limits.FIXED);
  }

  @Provide
  Arbitrary<Clc> clc() {
    return Arbitraries.randomValue(
        random ->
            switch (random.nextInt(3)) {
              case 0 -> proposal(random);
              case 1 -> terms(random);
              default ->
                  new Clc.Decline(
                      random.nextBoolean(),
                      random.nextLong(),
                      random.nextInt(),
                      random.nextBoolean());
            });
  }

  /** A message, and whether its group is of version 2. */
  record Versioned(Llc message, boolean v2) {}

  @Provide
  Arbitrary<Versioned> llc() {
    return Arbitraries.randomValue(
        random -> {
          boolean v2 = random.nextBoolean();
          return new Versioned(llc(random, v2), v2);
        });
  }

  private static Llc llc(Random random, boolean v2) {
    boolean response = random.nextBoolean();
    boolean flag = random.nextBoolean();
    int number = random.nextInt(256);
    Supplier<Llc.NewKey> key =
        () -> new Llc.NewKey(random.nextInt(), random.nextInt(), random.nextLong());
    return switch (random.nextInt(7)) {
      case 0 ->
          new Llc.ConfirmLink(
              response,
              gid(random),
              random.nextLong(1L << 48),
              random.nextInt(1 << 24),
              number,
              limits(random),
              flag,
              random.nextInt(1 << 16));
      case 1 ->
          new Llc.AddLink(
              response, false, end(random), number, v2 && flag, some(random, 0, v2 ? 255 : 0, key));
      case 2 ->
          v2
              ? new Llc.RequestAddLink(gid(random))
              : new Llc.AddLinkKeys(
                  response, number, random.nextInt(2, 256), some(random, 2, 2, key));
      case 3 -> new Llc.DeleteLink(response, flag, random.nextBoolean(), number, random.nextInt());
      case 4 ->
          new Llc.ConfirmRkey(
              response,
              flag,
              random.nextInt(),
              random.nextLong(),
              some(
                  random,
                  0,
                  2,
                  () -> new Llc.LinkKey(number, random.nextInt(), random.nextLong())));
      case 5 -> new Llc.DeleteRkey(response, some(random, 0, 8, random::nextInt), number);
      default -> new Llc.TestLink(response, random.nextLong(), random.nextLong());
    };
  }

  @Property
  void shouldReadClcBackFromAnyPiecesAndLeaveWhatFollows(
      @ForAll("clc") Clc message, @ForAll Random random) throws IOException {
    ByteBuffer stream = ByteBuffer.allocate(1000).put(ClcCodec.encode(message)).putInt(7).flip();
    var reader = new ClcReader();
    Clc read = null;
    while (read == null) {
      read =
          reader.poll(
              target -> {
                int count = random.nextInt(Math.min(target.remaining(), stream.remaining()) + 1);
                target.put(stream.slice(stream.position(), count));
                stream.position(stream.position() + count);
                return count;
              });
    }
    assertEquals(message, read);
    assertEquals(7, stream.getInt());
  }

  @Property(tries = 1000)
  void shouldDecodeDamagedClcOrCallItMalformed(@ForAll("clc") Clc message, @ForAll Random random) {
    ByteBuffer bytes = ClcCodec.encode(message);
    if (random.nextBoolean()) {
      int length = random.nextInt(12, bytes.limit());
      bytes.putShort(5, (short) length).putInt(length - 4, bytes.getInt(0)).limit(length);
    }
    for (int i = random.nextInt(6); i > 0; i--) {
      bytes.put(random.nextInt(bytes.limit()), (byte) random.nextInt());
    }
    try {
      if (ClcCodec.decode(bytes) instanceof Clc.Terms terms) {
        assertTrue(terms.ring().offset() >= 0 && terms.link().mtu() >= 256, terms.toString());
      }
    } catch (ProtocolException malformed) {
      assertTrue(malformed.getMessage().startsWith("the peer sent"));
    }
  }

  @Property
  void shouldReadLlcBack(@ForAll("llc") Versioned sent) {
    ByteBuffer bytes = LlcCodec.encode(sent.message, sent.v2);
    assertEquals(sent.message, LlcCodec.decode(bytes));
    assertEquals(bytes.limit(), Short.reverseBytes(bytes.getShort(1)));
  }

  @Property(tries = 1000)
  void shouldDecodeAnyBytesAsLlcWithoutClaimingMoreThanTheyHold(@ForAll Random random) {
    byte[] bytes = new byte[random.nextBoolean() ? 44 : random.nextInt(1, 1200)];
    random.nextBytes(bytes);
    bytes[0] &= 0x2F;
    int claimed =
        switch (LlcCodec.decode(ByteBuffer.wrap(bytes))) {
          case Llc.AddLink add -> 16 * add.keys().size();
          case Llc.AddLinkKeys keys -> 16 * keys.keys().size();
          case Llc.DeleteRkey delete -> 4 * delete.rkeys().size();
          case Llc.ConfirmRkey confirm -> 13 * confirm.others().size();
          case null, default -> 0;
        };
    assertTrue(claimed < bytes.length);
  }

  @Property
  void shouldKeepEveryFieldOfCdcAndZeroTheRest(@ForAll @Size(44) byte[] bytes) {
    var cdc = new Cdc();
    assertEquals(
        bytes[0] == (byte) 0xFE && bytes[1] == 44, cdc.read(MemorySegment.ofArray(bytes), 0));
    ByteBuffer.wrap(bytes).putShort(0, (short) 0xFE2C);
    assertTrue(cdc.read(MemorySegment.ofArray(bytes), 0));
    byte[] written = bytes.clone();
    cdc.write(MemorySegment.ofArray(written), 0, cdc.creditLimit());
    ByteBuffer.wrap(bytes).putShort(8, (short) 0).putShort(16, (short) 0).put(26, new byte[16]);
    assertArrayEquals(bytes, written);
  }

  @Property
  void shouldRecoverDistanceBetweenCursorsAcrossAnyWrap(
      @ForAll @IntRange(max = 15) int sizeCode,
      @ForAll @LongRange(min = 1L << 30, max = 1L << 60) long position,
      @ForAll Random random) {
    var ring = new RingGeometry(Clc.MIN_RING << sizeCode);
    for (long distance :
        List.of(0L, (long) ring.size(), random.nextLong(-ring.size(), ring.size()))) {
      assertEquals(distance, ring.advance(position, ring.cursor(position + distance)));
    }
    assertEquals(RingGeometry.OUTSIDE, ring.advance(position, ring.size()));
  }
}
