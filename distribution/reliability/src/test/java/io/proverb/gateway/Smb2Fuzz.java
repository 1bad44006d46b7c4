package io.proverb.gateway;

import static org.junit.jupiter.api.Assertions.assertNotNull;

import io.proverb.BufferDescriptor;
import io.proverb.reliability.fuzz.Input;
import io.proverb.reliability.fuzz.Scripted;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/** Plays requests and then responses, valid and not, through both directions of the gateway. */
public final class Smb2Fuzz {
  private Smb2Fuzz() {}

  public static void run(Input input) throws IOException {
    var client = new Scripted();
    var server = new Scripted();
    var offloads = new Offloads();
    offloads.observe(
        header(Smb2.NEGOTIATE, 0, 80)
            .putShort(68, (short) (int) input.oneOf(List.of(0x311, 0x300, 0x210, 0))));
    for (int id = 0; input.hasMore(); id++) {
      boolean read = input.flag();
      int length = input.u8() << input.below(14);
      client.add(input.vary(request(read, id, length).array()));
      int data = read ? length % 20_000 : 0;
      ByteBuffer valid = header(read ? Smb2.READ : Smb2.WRITE, id, ReadResponse.FIXED_BYTES + data);
      byte[] response =
          input.vary(valid.putShort(64, (short) 17).put(66, (byte) 80).putInt(68, data).array());
      byte[] prefix = ByteBuffer.allocate(Integer.BYTES).putInt(response.length).array();
      server.add(input.below(16) == 15 ? input.vary(prefix) : prefix);
      server.add(response);
    }
    try (var arena = Arena.ofConfined()) {
      new RequestRelay("client", client.messages(), server.stream(), offloads, arena).run();
      new ResponseRelay(server.stream(), client.messages(), offloads, arena).run();
    } catch (ProtocolException | EOFException e) {
      assertNotNull(e.getMessage());
    }
  }

  private static ByteBuffer header(int command, long id, int length) {
    return ByteBuffer.allocate(length)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putInt(0, 0x424D53FE)
        .putShort(12, (short) command)
        .putLong(24, id);
  }

  /** A request that names two descriptors, which together cover its length. */
  private static ByteBuffer request(boolean read, long id, int length) {
    int fixed = ChannelRequest.FIXED_BYTES;
    int channel = read ? 100 : 96;
    ByteBuffer request =
        header(read ? Smb2.READ : Smb2.WRITE, id, fixed + 2 * BufferDescriptor.BYTES);
    request.putInt(channel, 1).putInt(read ? 68 : channel + 4, length);
    request
        .putShort(channel + 8, (short) fixed)
        .putShort(channel + 10, (short) (2 * BufferDescriptor.BYTES));
    new BufferDescriptor(0x1000, 1, length / 2 + 1).writeTo(request.position(fixed));
    new BufferDescriptor(0x2000, 2, length / 2 + 1).writeTo(request);
    return request;
  }
}
