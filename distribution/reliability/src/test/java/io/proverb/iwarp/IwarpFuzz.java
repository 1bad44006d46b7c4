package io.proverb.iwarp;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import io.proverb.reliability.fuzz.Input;
import io.proverb.settings.Settings;
import io.proverb.verbs.Access;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.QueueCapacity;
import io.proverb.verbs.ReceiveRequest;
import io.proverb.verbs.Retries;
import io.proverb.verbs.SendRequest;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.testkit.TestReactor;
import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * Plays an MPA frame and then DDP segments, valid and not, to one end. Its memory has a receive, a
 * read's target and a writable window, a window that may only be read, a closed one and another
 * connection's, with guard bytes between them. No guard byte may change or be sent.
 */
public final class IwarpFuzz {
  private static final int SPAN = 64;
  private static final byte GUARD = (byte) 0xA5;
  private static final TestReactor REACTOR = new TestReactor();
  private static final Chunk OUT = Chunk.of(MemorySegment.ofArray(new byte[70_000]));

  private final Input input;
  private final boolean crc;
  private final Region region;
  private final Region foreign;
  private final List<Window> windows = new ArrayList<>();
  private final FpduParser parser;
  private final Segmenter segmenter;
  private final SendQueue sends;
  private final int[] sequences = {1, 1, 1};

  public static void run(Input input) throws VerbsException {
    var driver = new IwarpDriver(REACTOR, Settings.DEFAULTS);
    try {
      Agreement agreed = handshake(input);
      if (agreed != null) {
        new IwarpFuzz(input, driver, agreed).play();
      }
    } catch (ProtocolException | Fault e) {
      assertNotNull(e.getMessage());
    } finally {
      driver.close();
    }
  }

  private static Agreement handshake(Input input) throws ProtocolException, Fault {
    var own = new ConnectParameters(2, 2, Retries.NO_RNR);
    var options =
        new Options(input.flag(), 2, input.oneOf(List.of(Rtr.values())), 128, 128, Duration.ZERO);
    MpaFrame request = Agreement.request(own, options);
    boolean initiator = input.flag();
    MpaFrame valid =
        initiator
            ? Agreement.ofResponder(request, own, options).reply(request, own.privateData())
            : request;
    var decoder = new MpaFrame.Decoder(valid.kind());
    for (byte b : input.vary(Input.bytesOf(valid.encode()))) {
      decoder.room().put(b);
      MpaFrame frame = decoder.decode();
      if (frame != null) {
        assertNotNull(frame.parameters());
        Agreement agreed =
            initiator
                ? Agreement.ofInitiator(frame, own, options)
                : Agreement.ofResponder(frame, own, options);
        assertNotNull(agreed.reply(frame, own.privateData()).encode());
        return agreed;
      }
    }
    return null;
  }

  private IwarpFuzz(Input input, IwarpDriver driver, Agreement agreed) throws VerbsException {
    this.input = input;
    crc = agreed.crc();
    IwarpDomain domain = driver.device.createDomain();
    IwarpCompletionQueue completions = driver.device.createCompletionQueue(16);
    var capacity = new QueueCapacity(4, 4, 4, 0);
    sends = new SendQueue(domain, completions, capacity);
    var receives = new ReceiveQueue(domain, completions, capacity);
    var reads = new InboundReads(agreed.inboundReads());
    parser = new FpduParser(new Placement(domain, sends, receives, reads, agreed), crc);
    segmenter = new Segmenter(domain, sends, reads, agreed);
    region = domain.allocate(11 * SPAN, Access.LOCAL);
    region.memory().fill(GUARD).asSlice(7 * SPAN, SPAN).fill((byte) 0);
    receives.add(
        new ReceiveRequest()
            .receive(0)
            .add(region, SPAN, SPAN / 2)
            .add(region, SPAN + SPAN / 2, SPAN / 2));
    receives.add(new ReceiveRequest().receive(1).add(region, SPAN, SPAN));
    if (agreed.ord() > 0) {
      sends.add(new SendRequest().read(2, 0x1000, 1).add(region, 3 * SPAN, SPAN).signalled());
    }
    windows.add(domain.createWindow(region, 5 * SPAN, SPAN, Access.REMOTE_WRITE));
    windows.add(domain.createWindow(region, 7 * SPAN, SPAN, Access.REMOTE_READ));
    windows.add(domain.createWindow(region, 9 * SPAN, SPAN, Access.REMOTE_READ_WRITE));
    windows.getLast().close();
    IwarpDomain other = driver.device.createDomain();
    foreign = other.allocate(SPAN, Access.LOCAL);
    foreign.memory().fill(GUARD);
    windows.add(other.createWindow(foreign, 0, SPAN, Access.REMOTE_READ_WRITE));
  }

  private void play() throws Fault {
    Chunk in = Chunk.of(MemorySegment.ofArray(new byte[1 << 16]));
    ByteBuffer stream = in.bytes().duplicate();
    in.bytes().limit(0);
    ByteBuffer readRequest = ByteBuffer.allocate(Fpdu.UNTAGGED_HEADER + Fpdu.READ_REQUEST_BODY);
    try {
      while (input.hasMore() && stream.remaining() > 1024) {
        OUT.bytes().clear();
        segmenter.fill(OUT);
        sends.onWritten();
        inspect(OUT.bytes().flip(), readRequest);
        frame(input.vary(segment(readRequest)), stream);
        for (int piece = 1 + input.u8(); in.bytes().limit() < stream.position(); parser.parse(in)) {
          in.bytes().limit(Math.min(stream.position(), in.bytes().limit() + piece));
        }
      }
    } finally {
      for (int span : new int[] {0, 2, 4, 6, 7, 8, 9, 10}) {
        MemorySegment expected = MemorySegment.ofArray(new byte[SPAN]).fill(span == 7 ? 0 : GUARD);
        assertEquals(
            -1, expected.mismatch(region.memory().asSlice(span * SPAN, SPAN)), "span " + span);
      }
      assertEquals(
          -1, region.memory().asSlice(0, SPAN).mismatch(foreign.memory().asSlice(0, SPAN)));
    }
  }

  /**
   * Keeps this end's latest Read Request, and checks that Read Responses hold only the readable
   * zeros.
   */
  private static void inspect(ByteBuffer out, ByteBuffer readRequest) {
    for (int at = 0; at < out.limit(); at += (2 + out.getChar(at) + 3) / 4 * 4 + 4) {
      int opcode = out.get(at + Fpdu.RDMAP_CONTROL) & Fpdu.OPCODE_MASK;
      if (opcode == Fpdu.READ_REQUEST) {
        readRequest.put(0, out, at, readRequest.capacity());
      }
      for (int i = Fpdu.TAGGED_HEADER; opcode == 2 && i < 2 + out.getChar(at); i++) {
        assertEquals(0, out.get(at + i), "a byte that was not granted is sent");
      }
    }
  }

  /**
   * A Write, Read Request, Read Response, Send of any kind or Terminate, with the fields of RFC
   * 5040 and 5041.
   */
  private byte[] segment(ByteBuffer readRequest) {
    int opcode = input.below(8);
    int last = input.below(4) == 3 ? 0 : 0x40;
    int length = input.below(SPAN + 2);
    Window window = input.oneOf(windows);
    long address = window.address() + (input.flag() ? (byte) input.u8() : 0);
    boolean tagged = opcode == 0 || opcode == 2;
    ByteBuffer out =
        ByteBuffer.allocate(128)
            .put((byte) ((tagged ? 0x81 : 0x01) | last))
            .put((byte) (0x40 | opcode));
    if (opcode == 0) {
      out.putInt(window.remoteKey()).putLong(address);
    } else if (opcode == 2) {
      out.put(readRequest.slice(Fpdu.UNTAGGED_HEADER, Integer.BYTES + Long.BYTES));
    } else {
      int queue = opcode == 1 ? 1 : opcode == 7 ? 2 : 0;
      out.putInt(opcode == 4 || opcode == 6 ? window.remoteKey() : 0)
          .putInt(queue)
          .putInt(sequences[queue])
          .putInt(0);
      sequences[queue] += last >> 6;
    }
    if (opcode == 1) {
      out.putInt(1).putLong(0).putInt(length).putInt(window.remoteKey()).putLong(address);
    } else {
      for (int i = 0; i < length; i++) {
        out.put((byte) 0x11);
      }
    }
    return Input.bytesOf(out.flip());
  }

  private void frame(byte[] ulpdu, ByteBuffer stream) {
    int start = stream.position();
    stream
        .putShort((short) (input.u8() == 255 ? input.u16() : ulpdu.length))
        .put(ulpdu)
        .put(new byte[-(2 + ulpdu.length) & 3]);
    var sum = new CRC32C();
    sum.update(stream.slice(start, stream.position() - start));
    stream.putInt(crc ? Integer.reverseBytes((int) sum.getValue()) : 0);
  }
}
