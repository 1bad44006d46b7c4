package io.proverb.shm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.linux.Syscall;
import io.proverb.settings.Settings;
import io.proverb.shm.control.AddressBook;
import io.proverb.shm.control.Claim;
import io.proverb.shm.control.SocketNamespace;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Who is found under an address. Nothing here sends a packet: addresses are only socket names. */
class AddressTest {
  private static final InetAddress ELSEWHERE = InetAddress.ofLiteral("203.0.113.77");

  @TempDir private Path directory;

  private SocketNamespace namespace(boolean inDirectory) throws VerbsException {
    return SocketNamespace.of(inDirectory ? Host.meetingIn(directory) : Settings.DEFAULTS);
  }

  private static Reason dialFailure(AddressBook book, InetAddress host, int port) {
    return assertThrows(VerbsException.class, () -> book.dial(new InetSocketAddress(host, port)))
        .reason();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void shouldLetAWildcardTakeLocalCallsButNotThoseForAnotherHost(boolean inDirectory)
      throws VerbsException {
    AddressBook book = AddressBook.ofListeners(namespace(inDirectory));
    AddressBook.Entry entry = book.claim(new InetSocketAddress(0));
    int port = entry.address().getPort();

    Syscall.close(book.dial(Host.loopback(port)));
    assertEquals(Reason.REFUSED, dialFailure(book, ELSEWHERE, port));
    entry.claim().close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void shouldNotLetAWildcardAndAnAddressSharePort(boolean inDirectory) throws VerbsException {
    AddressBook book = AddressBook.ofListeners(namespace(inDirectory));
    for (boolean wildcardFirst : List.of(true, false)) {
      AddressBook.Entry first =
          book.claim(wildcardFirst ? new InetSocketAddress(0) : Host.loopback(0));
      int port = first.address().getPort();
      InetSocketAddress second = wildcardFirst ? Host.loopback(port) : new InetSocketAddress(port);
      assertEquals(
          Reason.ADDRESS_IN_USE,
          assertThrows(VerbsException.class, () -> book.claim(second)).reason());
      first.claim().close();
    }
  }

  @Test
  void shouldNotMatchAnotherNamespacesLoopback() throws VerbsException {
    SocketNamespace namespace = namespace(true);
    Claim exact = namespace.claim("cm.7f000001.7000.net1");
    Claim wildcard = namespace.claim("cm.any.7000.net1");

    assertEquals(
        Reason.REFUSED,
        dialFailure(AddressBook.ofListeners(namespace), InetAddress.getLoopbackAddress(), 7000));
    exact.close();
    wildcard.close();
  }

  @Test
  void shouldMatchAnotherNamespacesAddressOnlyWhileOneClaimsIt() throws VerbsException {
    SocketNamespace namespace = namespace(true);
    AddressBook book = AddressBook.ofListeners(namespace);
    Claim one = namespace.claim("cm.cb00714d.7000.net1");
    Syscall.close(book.dial(new InetSocketAddress(ELSEWHERE, 7000)));

    Claim other = namespace.claim("cm.cb00714d.7000.net2");
    assertEquals(Reason.REFUSED, dialFailure(book, ELSEWHERE, 7000));
    one.close();
    other.close();
  }

  @Test
  void shouldSayWhyADirectoryIsUnusable() throws IOException {
    Path file = Files.createFile(directory.resolve("file"));
    VerbsException e =
        assertThrows(VerbsException.class, () -> SocketNamespace.of(Host.meetingIn(file)));
    assertEquals(Reason.UNAVAILABLE, e.reason());
    assertTrue(e.getMessage().contains(file.toString()), e.getMessage());
  }
}
