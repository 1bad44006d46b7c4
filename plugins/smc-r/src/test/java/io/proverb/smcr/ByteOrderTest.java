package io.proverb.smcr;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.proverb.smcr.wire.LinkEnd;
import io.proverb.smcr.wire.Llc;
import io.proverb.smcr.wire.LlcCodec;
import io.proverb.verbs.Gid;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Linux keeps two fields of version 2 in its host's order, which is big-endian on IBM Z. */
class ByteOrderTest {
  private static final Gid GID = new Gid(0, 1);

  @ParameterizedTest
  @CsvSource({"2c00, 6800, 0200", "002c, 0068, 0002"})
  void shouldWriteAddLinkInTheOrderOfThePeersConfirmLink(
      String confirmLength, String length, String keyCount) {
    ByteBuffer confirm =
        ByteBuffer.allocate(Llc.LENGTH).put(0, HexFormat.of().parseHex("21" + confirmLength));
    var key = new Llc.NewKey(1, 2, 3);
    var add =
        new Llc.AddLink(false, false, new LinkEnd(GID, 0, 7, 0, 1024), 2, true, List.of(key, key));

    ByteBuffer bytes = LlcCodec.encode(add, true, LlcCodec.hostOrder(confirm));

    assertEquals(length, HexFormat.of().toHexDigits(bytes.getShort(1)));
    assertEquals(keyCount, HexFormat.of().toHexDigits(bytes.getShort(70)));
    assertEquals(add, LlcCodec.decode(bytes));
  }
}
