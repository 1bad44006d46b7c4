package io.proverb.agent.profile;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.Proverb;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AgentProfileTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = ' ',
      textBlock =
          """
          smc-r 10.1.2.3 80 true
          ?exclude=*:80 10.1.2.3 80 false
          ?exclude=*:80 10.1.2.3 81 true
          ?include=10.0.0.0/9:80-89 10.127.2.3 89 true
          ?include=10.0.0.0/9:80-89 10.128.2.3 89 false
          ?include=10.0.0.0/9:80-89 10.1.2.3 90 false
          ?include=10.0.0.0/8&exclude=10.1.2.3 10.1.2.3 1 false
          ?include=*:1,*:2&include=*:3 10.1.2.3 2 true
          ?include=[fd00::]/8 fd12::1 1 true
          ?include=[fd00::]/8 10.1.2.3 1 false
          ?include=DB.example:* 10.1.2.3 1 true
          ?include=*.example 10.1.2.3 1 true
          ?include=*.b.example 10.1.2.3 1 false
          ?include=localhost ::1 1 true
          """)
  void shouldTakeWhatIsIncludedAndNotExcluded(String profile, String host, int port, boolean taken)
      throws UnknownHostException {
    var named = InetAddress.getByAddress("db.example", InetAddress.ofLiteral(host).getAddress());

    assertEquals(
        taken, AgentProfile.parse(profile).takes(new InetSocketAddress(named, port), false));
  }

  @ParameterizedTest
  @CsvSource({
    "?include=10.0.0.0/8,true",
    "?exclude=10.0.0.0/8,true",
    "?exclude=*:80,false",
    "?include=*:81,false"
  })
  void shouldTakeAListenerOnEveryAddressIfAnyOfThemCounts(String profile, boolean taken) {
    assertEquals(taken, AgentProfile.parse(profile).takes(new InetSocketAddress(80), true));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "8080",
        ":80",
        "a,",
        "*:65536",
        "*:9-1",
        "10.0.0.0/33",
        "10.0.0.256",
        "db/8",
        "::1",
        "a*b"
      })
  void shouldRefuseAMalformedRuleWithExamples(String rule) {
    var refusal =
        assertThrows(IllegalArgumentException.class, () -> AgentProfile.parse("?exclude=" + rule));

    assertTrue(refusal.getMessage().startsWith("exclude takes a list of HOST"), refusal::toString);
  }

  @Test
  void shouldLeaveTheOtherSettingsToTheProtocol() {
    try (Proverb proverb = Proverb.open()) {
      var profile = AgentProfile.parse(" smc-r?log=info&fallback=false&exclude=*:1&provider=shm ");

      assertEquals("smc-r?fallback=false&provider=shm", profile.streams(proverb).toString());
      assertEquals("info", profile.logLevel());
    }
  }
}
