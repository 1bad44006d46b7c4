package io.proverb.core.uri;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProverbUriTest {
  @Test
  void shouldReadEveryPart() {
    ProverbUri uri =
        ProverbUri.parse(" SMC-R://[fe80::1%eth0]:7000/?eid=A%2DB&rmb-size=64%20KiB& ");

    assertEquals(
        List.of("smc-r", "fe80::1%eth0", OptionalInt.of(7000)),
        List.of(uri.scheme(), uri.host(), uri.port()));
    assertEquals(Map.of("eid", "A-B", "rmb-size", "64 KiB"), uri.settings());
    assertEquals("smc-r://[fe80::1%eth0]:7000", uri.withoutSettings());
  }

  @ParameterizedTest
  @CsvSource({
    "localhost:7000, is not a Proverb URI", "tcp://, is not a Proverb URI",
        "tcp://::1:80, is not a Proverb URI",
    "tcp://h:80/path, is not a Proverb URI", "tcp://h:65536, must be 0 to 65535",
        "tcp://h:http, must be 0 to 65535",
    "tcp://h:1?a, has no value", "tcp://h:1?a=1&a=2, given twice", "tcp://h:1?a=%z, hexadecimal"
  })
  void shouldSayWhatIsWrong(String text, String complaint) {
    String message =
        assertThrows(IllegalArgumentException.class, () -> ProverbUri.parse(text).settings())
            .getMessage();

    assertTrue(message.contains(complaint), message);
  }

  @Property
  void anyTextIsRefusedInOneLineOrSurvivesARoundTrip(
      @ForAll
          @StringLength(max = 16)
          @Chars({'a', '1', ':', '/', '?', '&', '=', '%', '[', ']', '.', '\n', '\033'})
          String rest) {
    ProverbUri uri;
    try {
      uri = ProverbUri.parse("tcp://" + rest);
      uri.settings();
    } catch (IllegalArgumentException e) {
      assertTrue(e.getMessage().chars().noneMatch(Character::isISOControl), e.getMessage());
      return;
    }
    assertEquals(uri, ProverbUri.parse(uri.toString()));
  }
}
