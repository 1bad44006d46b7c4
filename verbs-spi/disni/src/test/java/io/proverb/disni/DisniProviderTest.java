package io.proverb.disni;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.proverb.settings.Settings;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsProvider;
import io.proverb.verbs.testkit.TestReactor;
import java.lang.foreign.Arena;
import java.net.InetSocketAddress;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What works with no libdisni. The lab runs the contract suite. */
class DisniProviderTest {
  @Test
  void shouldSayEachTimeThatLibdisniIsMissing() {
    assumeTrue(
        Stream.of(System.getProperty("java.library.path").split(":"))
            .noneMatch(folder -> Files.exists(Path.of(folder, "libdisni.so"))),
        "libdisni is installed");
    VerbsProvider provider = ServiceLoader.load(VerbsProvider.class).findFirst().orElseThrow();
    try (TestReactor reactor = new TestReactor()) {
      for (int attempt = 0; attempt < 2; attempt++) {
        VerbsException failure =
            assertThrows(VerbsException.class, () -> provider.open(reactor, Settings.DEFAULTS));
        assertEquals(VerbsException.Reason.UNAVAILABLE, failure.reason());
        assertTrue(
            failure
                .getMessage()
                .startsWith(
                    "libdisni.so is not on java.library.path ("
                        + System.getProperty("java.library.path")
                        + ")"),
            failure::getMessage);
      }
    }
  }

  @Test
  void shouldBeUnavailableAndNotBrokenWithoutDisnisJar() throws Exception {
    URL[] own = {DisniProvider.class.getProtectionDomain().getCodeSource().getLocation()};
    ClassLoader withoutDisni =
        new ClassLoader(getClass().getClassLoader()) {
          @Override
          protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.contains(".disni.")) {
              throw new ClassNotFoundException(name);
            }
            return super.loadClass(name, resolve);
          }
        };
    try (URLClassLoader loader = new URLClassLoader(own, withoutDisni);
        TestReactor reactor = new TestReactor()) {
      VerbsProvider provider =
          (VerbsProvider)
              loader.loadClass(DisniProvider.class.getName()).getConstructor().newInstance();
      assertEquals(
          VerbsException.Reason.UNAVAILABLE,
          assertThrows(VerbsException.class, () -> provider.open(reactor, Settings.DEFAULTS))
              .reason());
    }
  }

  @Test
  void shouldRefuseIpv6WhichDisniWouldCutToFourBytes() throws VerbsException {
    SocketAddressBuffer buffer = new SocketAddressBuffer(Arena.ofAuto());
    InetSocketAddress ipv4 = new InetSocketAddress("192.0.2.7", 50_445);
    buffer.put(ipv4);
    assertEquals(ipv4, buffer.get());
    assertEquals(
        VerbsException.Reason.UNSUPPORTED,
        assertThrows(
                VerbsException.class, () -> buffer.put(new InetSocketAddress("2001:db8::7", 445)))
            .reason());
  }
}
