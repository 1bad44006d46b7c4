package io.proverb.shm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.proverb.settings.Settings;
import io.proverb.shm.control.AddressBook;
import io.proverb.shm.control.SocketNamespace;
import io.proverb.shm.queue.PeerChannels;
import io.proverb.verbs.CompletionStatus;
import io.proverb.verbs.ConnectRequest;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import io.proverb.verbs.testkit.TestReactor;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SeparateProcessTest {
  private final TestReactor reactor = new TestReactor();
  @TempDir private Path temporary;

  @AfterEach
  void closeReactor() {
    reactor.close();
  }

  @Test
  void shouldDeliverWhatAKilledPeerHadSentThenReportItsDeathAndLeaveNothing() throws IOException {
    try (Host host = new Host(reactor);
        Child child = new Child(temporary, "echo")) {
      int port = child.port();
      Endpoint endpoint = host.connect(port, 1 << 16);
      endpoint.memory().setString(0, "last words");
      endpoint.receive(1, 1000, 100);
      endpoint.receive(2, 2000, 100);
      endpoint.send(3, 0, 11);
      assertEquals(3, endpoint.next().id());
      assertEquals("SUCCESS", child.line());

      child.kill();
      reactor.runUntil(
          "word of the death",
          TestReactor.scaled(Duration.ofSeconds(1)),
          () -> endpoint.ended != null);

      assertEquals(Reason.DISCONNECTED, endpoint.ended.reason());
      assertEquals(CompletionStatus.SUCCESS, endpoint.next().status());
      assertEquals("last words", endpoint.memory().getString(1000));
      assertEquals(CompletionStatus.FLUSHED, endpoint.next().status());
      assertEquals(List.of(), files());
      assertFalse(Files.readString(Path.of("/proc/self/maps")).contains("proverb-rings"));
      host.driver.listen(Host.loopback(port), Settings.DEFAULTS, ConnectRequest::close).close();
    }
  }

  @Test
  void shouldSweepTheSocketsOfAKilledProcessAndNoOthers() throws IOException {
    Settings settings = Host.meetingIn(temporary);
    try (Host survivor = new Host(reactor, settings)) {
      Files.createFile(temporary.resolve("proverb.unrelated.sock"));
      List<String> before = files();
      try (Child child = new Child(temporary, "echo", temporary.toString())) {
        int port = child.port();
        survivor.connect(port, 1);
        child.kill();
        assertEquals(before.size() + 2, files().size());
        VerbsException e =
            assertThrows(VerbsException.class, () -> survivor.resolve(Host.loopback(port)));
        assertEquals(Reason.REFUSED, e.reason());
        assertTrue(e.getMessage().contains(temporary.toString()), e.getMessage());
      }
      new Host(reactor, settings).close();
      assertEquals(before, files());
    }
    assertEquals(List.of("proverb.unrelated.sock"), files());
  }

  @Test
  void shouldNameTheLimitWhenDescriptorsRunOutAndRecover() throws IOException {
    List<String> limited = List.of("sh", "-c", "ulimit -n 200; exec \"$@\"", "sh");
    try (Child child = new Child(limited, temporary, "exhaust")) {
      assertEquals("connected", child.line());
      List<String> failures = new ArrayList<>();
      for (String line = child.line(); line != null; line = child.line()) {
        failures.add(line);
      }
      assertTrue(failures.getFirst().startsWith("NO_RESOURCES: "), failures::toString);
      failures.remove("waiting for a descriptor");
      assertTrue(
          failures.stream().allMatch(line -> line.contains("ulimit -n")), failures::toString);
    }
  }

  @Test
  void shouldNotTakeThePortOfAnotherProcessesTcpListener() throws IOException {
    try (Host host = new Host(reactor);
        Child child = new Child(temporary, "listen");
        var own = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      int port = child.port();
      for (var address : List.of(Host.loopback(port), new InetSocketAddress(port))) {
        var e = assertThrows(VerbsException.class, () -> listen(host, address));
        assertEquals(Reason.ADDRESS_IN_USE, e.reason());
        assertTrue(e.getMessage().contains("another process's TCP"), e.getMessage());
      }
      assertEquals(port, listen(host, new InetSocketAddress("127.0.0.2", port)));
      assertEquals(own.getLocalPort(), listen(host, Host.loopback(own.getLocalPort())));
    }
  }

  private static int listen(Host host, InetSocketAddress address) throws VerbsException {
    return host.driver
        .listen(address, Settings.DEFAULTS, ConnectRequest::close)
        .address()
        .getPort();
  }

  private static boolean isUnlocked(Path directory) {
    try {
      return new ProcessBuilder("flock", "--nonblock", directory.toString(), "true")
              .start()
              .onExit()
              .join()
              .exitValue()
          == 0;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void shouldPublishADeletedDirectoryAgain() throws IOException {
    Path directory = temporary.resolve("rendezvous");
    Settings settings = Host.meetingIn(directory);
    try (Host host = new Host(reactor, settings);
        Child child = new Child(temporary, "echo", directory.toString())) {
      int port = child.port();
      File[] sockets = directory.toFile().listFiles();
      Stream.of(sockets).forEach(File::delete);
      directory.toFile().delete();

      reactor.runUntil("the sockets", () -> Stream.of(sockets).allMatch(File::exists));
      // A socket's file appears just before it listens, and the directory is locked until then.
      reactor.runUntil("the directory's lock", () -> isUnlocked(directory));

      assertTrue(host.connect(port, 1).established);
    }
  }

  @Test
  void shouldSayThatAListenerIsAnotherUsers() throws IOException {
    try (Host host = new Host(reactor);
        Child child = new Child(asAnotherUser(), temporary, "listen")) {
      child.port();
      var address = Host.loopback(child.port());
      var e = assertThrows(VerbsException.class, () -> host.resolve(address));
      assertEquals(Reason.UNAVAILABLE, e.reason());
      assertTrue(e.getMessage().contains("belongs to another user"), e.getMessage());
    }
  }

  private static List<String> asAnotherUser() {
    assumeTrue(SocketNamespace.UID == 0, "only root can start a process as another user");
    assumeTrue(Files.isExecutable(Path.of("/usr/bin/setpriv")), "setpriv is not installed");
    // The one capability lets that user read the class path, wherever it lies.
    return List.of(
        "/usr/bin/setpriv",
        "--reuid=4242",
        "--regid=4242",
        "--clear-groups",
        "--inh-caps=+dac_read_search",
        "--ambient-caps=+dac_read_search");
  }

  @Test
  void shouldShareNothingWithAnotherUser() throws IOException {
    int port = AddressBook.ephemeralPort();
    try (Host host = new Host(reactor);
        Child child =
            new Child(
                asAnotherUser(),
                temporary,
                "stranger",
                "@proverb.0." + PeerChannels.socketName(host.device.context().id()),
                "@proverb.0.cm.7f000001." + port,
                "/proc/%d/fd/%d"
                    .formatted(
                        ProcessHandle.current().pid(), host.device.heap().file().descriptor()))) {
      assertEquals("called", child.line());
      assertTrue(reactor.runOnce(TestReactor.PATIENCE.toNanos()));
      assertEquals("0 bytes, 0 descriptors", child.line());
      assertEquals("AccessDeniedException", child.line());

      VerbsException e =
          assertThrows(VerbsException.class, () -> host.resolve(Host.loopback(port)));
      assertTrue(e.getMessage().contains("belongs to another user"), e.getMessage());
    }
  }

  private List<String> files() {
    return Stream.of(temporary.toFile().list()).sorted().toList();
  }
}
