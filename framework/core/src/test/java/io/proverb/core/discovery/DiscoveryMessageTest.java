package io.proverb.core.discovery;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Optional;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiscoveryMessageTest {
  @ParameterizedTest
  @ValueSource(strings = {"127.0.0.1", "2001:db8::7"})
  void shouldKeepBothAddresses(String literal) {
    InetAddress host = InetAddress.ofLiteral(literal);
    var sent =
        new DiscoveryMessage(new InetSocketAddress(host, 65535), new InetSocketAddress(host, 7000));

    assertEquals(Optional.of(sent), DiscoveryMessage.decode(sent.encode()));
  }

  @Property
  void anyBytesAreRefusedOrReadExactly(@ForAll @Size(min = 35, max = 38) byte[] message) {
    message[0] = DiscoveryMessage.REGISTER;

    Optional<DiscoveryMessage> read = DiscoveryMessage.decode(message);

    assertEquals(message.length == 37, read.isPresent());
    read.ifPresent(announcement -> assertArrayEquals(message, announcement.encode()));
  }
}
