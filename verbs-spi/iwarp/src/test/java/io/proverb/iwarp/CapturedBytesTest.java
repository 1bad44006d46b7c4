package io.proverb.iwarp;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.settings.Settings;
import io.proverb.verbs.Access;
import io.proverb.verbs.Completion;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.ReceiveRequest;
import io.proverb.verbs.Retries;
import io.proverb.verbs.SendRequest;
import io.proverb.verbs.testkit.TestReactor;
import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The codecs against bytes that they did not produce: Linux's, and worked examples. */
class CapturedBytesTest {
  private static final int HANDSHAKE_BYTES = 32;

  private final TestReactor reactor = new TestReactor();

  /** Keeps each finished FPDU's opcode and payload. */
  private static final class Recorder implements FpduParser.Sink {
    final List<Integer> opcodes = new ArrayList<>();
    final List<byte[]> payloads = new ArrayList<>();
    private int opcode;
    private ByteBuffer payload = ByteBuffer.allocate(0);

    @Override
    public void onHeader(ByteBuffer bytes, int start, int payloadBytes) {
      opcode = bytes.get(start + 3) & 0xF;
      payload = ByteBuffer.allocate(payloadBytes);
    }

    @Override
    public void onPayload(MemorySegment memory, int offset, int length) {
      payload.put(memory.asSlice(offset, length).asByteBuffer());
    }

    @Override
    public void onEnd() {
      assertFalse(payload.hasRemaining());
      opcodes.add(opcode);
      payloads.add(payload.array());
    }
  }

  @AfterEach
  void closeReactor() {
    reactor.close();
  }

  private static byte[] fpdus(String sender, int end) {
    return Arrays.copyOfRange(Bytes.captured(sender), HANDSHAKE_BYTES, end);
  }

  private static Recorder parse(byte[] stream, int piece, boolean crc) throws Fault {
    Recorder recorder = new Recorder();
    Bytes.feed(new FpduParser(recorder, crc), stream, () -> piece);
    return recorder;
  }

  private static MpaFrame handshake(String sender, MpaFrame.Kind kind) throws ProtocolException {
    byte[] stream = Bytes.captured(sender);
    MpaFrame.Decoder decoder = new MpaFrame.Decoder(kind);
    for (int i = 0; i < HANDSHAKE_BYTES; i++) {
      assertNull(decoder.decode(), "complete after " + i + " bytes");
      decoder.room().put(stream[i]);
    }
    MpaFrame frame = decoder.decode();
    assertFalse(decoder.room().hasRemaining());
    return frame;
  }

  @Test
  void shouldAnswerTheRequestOfCifsAsKsmbdDid() throws Exception {
    MpaFrame request = handshake("cifs", MpaFrame.Kind.REQUEST);
    assertEquals(32, request.ird());
    assertEquals(0, request.ord());
    assertEquals("2000000001000000", Bytes.hex(Bytes.remaining(request.privateData())));

    var own =
        new ConnectParameters(8, 1, Retries.NO_RNR, ByteBuffer.wrap(Bytes.hex("0000000100000008")));
    Agreement agreed = Agreement.ofResponder(request, own, Options.of(Settings.DEFAULTS));
    assertArrayEquals(
        Arrays.copyOf(Bytes.captured("ksmbd"), HANDSHAKE_BYTES),
        Bytes.remaining(agreed.reply(request, own.privateData()).encode()));
  }

  @Test
  void shouldAskAsCifsDidAndTakeTheReplyOfKsmbd() throws Exception {
    Options options = Options.of(Settings.DEFAULTS.with(Options.RTR, "none"));
    var own =
        new ConnectParameters(
            0, 32, Retries.NO_RNR, ByteBuffer.wrap(Bytes.hex("2000000001000000")));
    assertArrayEquals(
        Arrays.copyOf(Bytes.captured("cifs"), HANDSHAKE_BYTES),
        Bytes.remaining(Agreement.request(own, options).encode()));
    assertEquals(
        new Agreement(true, false, Rtr.NONE, 32, 0, 1194),
        Agreement.ofInitiator(handshake("ksmbd", MpaFrame.Kind.REPLY), own, options));
  }

  /** The counts are Wireshark's. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 7, 19, 1448, 100_000})
  void shouldFindEveryFpduHoweverTheStreamIsCut(int piece) throws Fault {
    assertEquals(
        Map.of(0, 3L, 1, 1L, 3, 29L, 4, 2L), count(parse(fpdus("ksmbd", 9540), piece, false)));
    Recorder client = parse(fpdus("cifs", 11572), piece, false);
    assertEquals(Map.of(2, 1L, 3, 46L), count(client));
    assertTrue(
        new String(client.payloads.getLast(), StandardCharsets.US_ASCII).startsWith("1\n2\n3\n"));
  }

  private static Map<Integer, Long> count(Recorder recorder) {
    return recorder.opcodes.stream().collect(Collectors.groupingBy(o -> o, Collectors.counting()));
  }

  @Test
  void shouldFinishNoFpduThatIsTruncated() throws Fault {
    for (int length = 0; length <= 88; length++) {
      // The first two are 44 bytes each.
      assertEquals(
          length / 44, parse(fpdus("cifs", HANDSHAKE_BYTES + length), 100, false).opcodes.size());
    }
  }

  @Test
  void shouldPlaceTheSendsOfCifsAndFrameThemAsItDid() throws Exception {
    byte[] stream = fpdus("cifs", 10124);
    List<byte[]> messages = parse(stream, stream.length, false).payloads;
    try (Core core = new Core(reactor, Core.agreed(false, 1, 64768))) {
      List<Region> buffers = new ArrayList<>();
      for (byte[] _ : messages) {
        buffers.add(core.region(new byte[1364], Access.LOCAL));
        core.receives.add(new ReceiveRequest().receive(0).add(buffers.getLast(), 0, 1364));
      }
      Bytes.feed(core.parser, stream, () -> 5);
      List<Completion> received = core.poll();
      assertEquals(46, received.size());
      for (int i = 0; i < received.size(); i++) {
        assertArrayEquals(messages.get(i), Core.content(buffers.get(i), received.get(i).length()));
        core.sends.add(new SendRequest().send(i).add(buffers.get(i), 0, received.get(i).length()));
      }
      assertArrayEquals(stream, core.write());
    }
  }

  @Test
  void shouldWriteAndCheckKnownCrcs() throws Exception {
    String write = "000ec14000000001" + "00".repeat(8) + "ebd34c5f";
    String send = "002a4143" + "00".repeat(8) + "00000001" + "00".repeat(28) + "b7243ec3";
    try (Core core = new Core(reactor, Core.agreed(true, 1, 64768))) {
      core.sends.add(new SendRequest().write(0, 0, 1));
      core.sends.add(new SendRequest().send(0).add(core.region(new byte[24], Access.LOCAL), 0, 24));
      assertEquals(write + send, Bytes.hex(core.write()));
    }
    assertEquals(List.of(0, 3), parse(Bytes.hex(write + send), 1, true).opcodes);
  }

  @ParameterizedTest
  @ValueSource(strings = {"1202c000", "21020300"})
  void shouldReadATerminateInTheStandardOrderAndInSiws(String word) {
    assertEquals(
        "no buffer for the message (Terminate 1/2/0x02), control word " + word,
        Terminate.decode(ByteBuffer.wrap(Bytes.hex(word))).toString());
  }
}
