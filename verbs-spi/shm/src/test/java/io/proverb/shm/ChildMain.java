package io.proverb.shm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import io.proverb.linux.Errno;
import io.proverb.linux.Syscall;
import io.proverb.settings.Settings;
import io.proverb.shm.control.ControlMessage;
import io.proverb.shm.control.UnixSocket;
import io.proverb.verbs.Acceptor;
import io.proverb.verbs.Access;
import io.proverb.verbs.Completion;
import io.proverb.verbs.ConnectRequest;
import io.proverb.verbs.Route;
import io.proverb.verbs.SendRequest;
import io.proverb.verbs.SharedMemory;
import io.proverb.verbs.SharedRegion;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.testkit.TestReactor;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The other process of a test. It prints one line for each thing that the test waits for. */
final class ChildMain {
  static final int COPY_BYTES = 8 << 20;
  static final byte PATTERN = 0x5A;

  private static final TestReactor REACTOR = new TestReactor();
  private static final Duration LIFETIME = Duration.ofMinutes(2);

  private ChildMain() {}

  public static void main(String[] arguments) throws IOException {
    switch (arguments[0]) {
      case "echo" ->
          echo(
              accept(
                  arguments.length > 1 ? Host.meetingIn(Path.of(arguments[1])) : Settings.DEFAULTS,
                  1 << 16));
      case "write" -> write(accept(Settings.DEFAULTS, COPY_BYTES));
      case "send" -> send(accept(Settings.DEFAULTS, COPY_BYTES));
      case "share" -> share(accept(Settings.DEFAULTS, 64));
      case "listen" -> listenOnTcpAndShm();
      case "exhaust" -> exhaustDescriptors();
      case "stranger" -> callAsAnotherUser(arguments[1], arguments[2], Path.of(arguments[3]));
      default -> throw new IllegalArgumentException(arguments[0]);
    }
  }

  private static Endpoint accept(Settings settings, int bufferBytes) throws VerbsException {
    Host host = new Host(REACTOR, settings);
    List<ConnectRequest> requests = new ArrayList<>();
    Acceptor acceptor = host.driver.listen(Host.loopback(0), settings, requests::add);
    System.out.println(acceptor.address().getPort());
    REACTOR.runUntil("a request", LIFETIME, () -> !requests.isEmpty());
    Endpoint endpoint = new Endpoint(host, bufferBytes).attach(requests.getFirst());
    endpoint.receive(0, 0, bufferBytes);
    requests.getFirst().accept(Host.PARAMETERS);
    return endpoint.awaitEstablished();
  }

  private static void listenOnTcpAndShm() throws IOException {
    try (var tcp = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Host host = new Host(REACTOR)) {
      System.out.println(tcp.getLocalPort());
      System.out.println(
          host.driver
              .listen(Host.loopback(0), Settings.DEFAULTS, ConnectRequest::close)
              .address()
              .getPort());
      System.in.read();
    }
  }

  /** Echoes one message, says so, and waits to be killed. */
  private static void echo(Endpoint endpoint) {
    endpoint.send(0, 0, endpoint.next().length());
    System.out.println(endpoint.next().status());
    REACTOR.runUntil("the end", LIFETIME, () -> endpoint.ended != null);
  }

  /** Writes to the address and key that it is sent, until that fails. */
  private static void write(Endpoint endpoint) {
    endpoint.next();
    long address = endpoint.memory().get(JAVA_LONG, 0);
    int key = endpoint.memory().get(JAVA_INT, 8);
    repeat(endpoint, new SendRequest().write(0, address, key));
  }

  /** Maps the region that it is sent, offers one of its own, and answers a word with a word. */
  private static void share(Endpoint endpoint) throws VerbsException {
    endpoint.next();
    SharedMemory theirs =
        endpoint.queuePair.map(
            endpoint.memory().get(JAVA_LONG, 0), endpoint.memory().get(JAVA_INT, 8), 4096);
    SharedRegion own = endpoint.domain.reserve(4096, Access.LOCAL);
    own.commit(0, 4096);
    own.memory().setString(0, "last words");
    endpoint.memory().set(JAVA_LONG, 0, own.address());
    endpoint.memory().set(JAVA_INT, 8, own.remoteKey());
    endpoint.send(0, 0, 12);
    while (theirs.memory().get(JAVA_INT, 0) == 0) {
      theirs.await(0, 0, LIFETIME.toNanos());
    }
    System.out.println("woken");
    REACTOR.runUntil("the end", LIFETIME, () -> endpoint.ended != null);
  }

  private static void send(Endpoint endpoint) {
    endpoint.next();
    repeat(endpoint, new SendRequest().send(0));
  }

  private static void repeat(Endpoint endpoint, SendRequest request) {
    endpoint.memory().fill(PATTERN);
    request.add(endpoint.buffer, 0, COPY_BYTES).signalled();
    long startNs = System.nanoTime();
    Completion completion;
    do {
      endpoint.queuePair.post(request);
      completion = endpoint.next();
    } while (completion.succeeded() && System.nanoTime() - startNs < LIFETIME.toNanos());
    System.out.println(completion.status());
  }

  /**
   * Meets the limit at every step of opening and connecting, by leaving one more free each time.
   */
  private static void exhaustDescriptors() throws VerbsException {
    // Classes that come from a directory cannot be loaded once the descriptors are gone.
    assertNotNull(Errno.failure("warm up", -Errno.EMFILE));
    assertNotNull(ControlMessage.decode(new ControlMessage.Reject("").encode()));
    Set<String> outcomes = new LinkedHashSet<>(List.of(tryToConnect()));
    ArrayDeque<Integer> held = new ArrayDeque<>();
    for (long next = 0; next >= 0; ) {
      next = Syscall.EVENTFD2.call(0, 0);
      held.push((int) next);
    }
    String outcome;
    do {
      Syscall.close(held.pop());
      outcome = tryToConnect();
      outcomes.add(outcome);
    } while (!outcome.equals("connected"));
    outcomes.forEach(System.out::println);
  }

  private static String tryToConnect() {
    try (Host server = new Host(REACTOR);
        Host client = new Host(REACTOR)) {
      List<ConnectRequest> requests = new ArrayList<>();
      Acceptor acceptor = server.driver.listen(Host.loopback(0), Settings.DEFAULTS, requests::add);
      Route route = client.resolve(acceptor.address());
      Endpoint caller = new Endpoint(client, 1).attach(route);
      route.connect(Host.PARAMETERS);
      REACTOR.runUntil("a request", () -> !requests.isEmpty() || caller.ended != null || isFull());
      if (requests.isEmpty()) {
        return caller.ended == null ? "waiting for a descriptor" : caller.ended.getMessage();
      }
      new Endpoint(server, 1).attach(requests.getFirst());
      requests.getFirst().accept(Host.PARAMETERS);
      REACTOR.runUntil("the outcome", () -> caller.established || caller.ended != null || isFull());
      if (caller.ended != null) {
        return caller.ended.getMessage();
      }
      return caller.established ? "connected" : "waiting for a descriptor";
    } catch (VerbsException e) {
      return e.reason() + ": " + e.getMessage();
    } finally {
      REACTOR.runOnce(0);
    }
  }

  private static boolean isFull() {
    int probe = (int) Syscall.EVENTFD2.call(0, 0);
    Syscall.close(probe);
    return probe < 0;
  }

  /** Calls the test's driver, opens its heap, and then holds a name that the test will call. */
  private static void callAsAnotherUser(String driver, String name, Path heap) throws IOException {
    int socket = UnixSocket.connect(UnixSocket.SEQPACKET, driver);
    UnixSocket.listen(UnixSocket.SEQPACKET, name);
    System.out.println(socket >= 0 ? "called" : "errno " + -socket);
    List<UnixSocket.Packet> answers = new ArrayList<>();
    REACTOR.runUntil(
        "an answer", () -> Stream.ofNullable(UnixSocket.receive(socket)).anyMatch(answers::add));
    UnixSocket.Packet answer = answers.getFirst();
    System.out.println(
        answer.bytes().length + " bytes, " + answer.descriptors().length + " descriptors");
    try (var _ = Files.newInputStream(heap)) {
      System.out.println("opened the heap");
    } catch (IOException e) {
      System.out.println(e.getClass().getSimpleName());
    }
    System.in.read();
  }
}
