package io.proverb.shm.control;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.Retries;
import io.proverb.verbs.VerbsException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

class ControlMessageTest {
  @Provide
  Arbitrary<ControlMessage> messages() {
    Arbitrary<ByteBuffer> bytes =
        Arbitraries.bytes().array(byte[].class).ofMaxSize(256).map(ByteBuffer::wrap);
    Arbitrary<Integer> depths = Arbitraries.integers().between(-1, 255);
    Arbitrary<ControlMessage.End> ends =
        Combinators.combine(
                Arbitraries.longs(),
                Arbitraries.integers().between(1, 0xFFFFFF),
                depths,
                depths,
                bytes)
            .as(
                (driver, number, reads, served, data) ->
                    new ControlMessage.End(
                        driver,
                        number,
                        new ConnectParameters(reads, served, Retries.NO_RNR, data)));
    Arbitrary<InetSocketAddress> addresses =
        Combinators.combine(
                Arbitraries.of("127.0.0.1", "::1", "192.0.2.9"),
                Arbitraries.integers().between(0, 65535))
            .as((host, port) -> new InetSocketAddress(InetAddress.ofLiteral(host), port));
    return Arbitraries.oneOf(
        Combinators.combine(Arbitraries.longs(), Arbitraries.of(true, false))
            .as(ControlMessage.Hello::new),
        Combinators.combine(ends, addresses, addresses).as(ControlMessage.Connect::new),
        ends.map(ControlMessage.Accept::new),
        Arbitraries.strings().alpha().ofMaxLength(200).map(ControlMessage.Reject::new),
        bytes.map(ControlMessage.Note::new));
  }

  @Example
  void shouldReadTheDocumentedLayout() throws VerbsException {
    byte[] bytes =
        HexFormat.of()
            .parseHex("0141" + "0000000000000009" + "00020003" + "0010" + "ffff" + "0001" + "aa");
    ConnectParameters parameters =
        new ConnectParameters(16, -1, Retries.NO_RNR, ByteBuffer.wrap(new byte[] {(byte) 0xAA}));
    assertEquals(
        new ControlMessage.Accept(new ControlMessage.End(9, 0x20003, parameters)),
        ControlMessage.decode(bytes));
  }

  @Property(tries = 300, edgeCases = EdgeCasesMode.NONE)
  void shouldReadWhatItWrote(@ForAll("messages") ControlMessage message) throws VerbsException {
    assertEquals(message, ControlMessage.decode(message.encode()));
  }

  @Property(tries = 300, edgeCases = EdgeCasesMode.NONE)
  void shouldRefuseAMessageOfAnyOtherLength(
      @ForAll("messages") ControlMessage message, @ForAll @IntRange(max = 400) int length) {
    byte[] whole = message.encode();
    byte[] bytes = Arrays.copyOf(whole, length == whole.length ? length + 1 : length);
    assertThrows(VerbsException.class, () -> ControlMessage.decode(bytes));
  }

  @Property
  void shouldRefuseOrUnderstandADamagedMessage(
      @ForAll("messages") ControlMessage message, @ForAll Random random) {
    byte[] bytes = message.encode();
    for (int i = random.nextInt(4); i >= 0; i--) {
      bytes[random.nextInt(Math.min(bytes.length, 32))] = (byte) random.nextInt();
    }
    ControlMessage read;
    try {
      read = ControlMessage.decode(bytes);
    } catch (VerbsException e) {
      assertEquals(VerbsException.Reason.PEER_VIOLATION, e.reason());
      return;
    }
    assertEquals(bytes[1], read.encode()[1]);
  }

  @Property(tries = 300, edgeCases = EdgeCasesMode.NONE)
  void shouldPassOnNoControlCharacters(@ForAll String reason) throws VerbsException {
    ControlMessage read =
        ControlMessage.decode(new ControlMessage.Reject("\u001b[2J" + reason).encode());
    assertTrue(((ControlMessage.Reject) read).reason().chars().noneMatch(Character::isISOControl));
  }
}
