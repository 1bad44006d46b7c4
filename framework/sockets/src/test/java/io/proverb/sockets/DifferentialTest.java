package io.proverb.sockets;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.proverb.Proverb;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Drives seeded sequences of calls through a pair of the JDK's sockets and a pair of ours, and
 * compares every outcome. {@code -DfirstSeed} and {@code -Dseeds} choose others, or more.
 */
class DifferentialTest {
  private static final long FIRST_SEED = Long.getLong("firstSeed", 1);
  private static final int SEEDS = Integer.getInteger("seeds", 60);
  private static final int STEPS = 24;
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  /** What either transport takes from a writer whose peer does not read. */
  private static final int MAX_UNREAD = 20_000;

  private static final byte[] DATA = SocketPairs.random(3_000_000);
  private static final String DONE = "done";
  private static final String FAILED = "SocketException";

  @ParameterizedTest
  @CsvSource({
    "smc-r?fallback=false, 1, smc-r",
    "smc-r?fallback=false, 4, smc-r",
    "smc-r?fallback=false&shared-cursors=false, 4, smc-r",
    "smc-r, 4, tcp"
  })
  void shouldAnswerEveryCallAsTheJdksSocketsDo(String profile, String shards, String path)
      throws Exception {
    var loopback = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    try (Proverb near = Proverb.open(Map.of("dispatchers", shards));
        Proverb far = Proverb.open(Map.of("dispatchers", shards));
        var jdkListener = new ServerSocket();
        var ourListener =
            new ProverbServerSocket(StreamProfile.of(far, path.equals("tcp") ? path : profile))) {
      jdkListener.bind(loopback);
      ourListener.bind(loopback);
      for (long seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
        try (var jdkClient = new Socket();
            var ourClient = new ProverbSocket(StreamProfile.of(near, profile));
            Socket jdkServer = accept(jdkListener, jdkClient);
            Socket ourServer = accept(ourListener, ourClient)) {
          assertEquals(path, ourClient.path().orElseThrow().protocol());
          new Sequence(seed, new End("client", jdkClient, ourClient))
              .playAgainst(new End("server", jdkServer, ourServer));
        }
      }
    }
  }

  private static Socket accept(ServerSocket listener, Socket client) throws IOException {
    client.setTcpNoDelay(true);
    client.connect(listener.getLocalSocketAddress());
    Socket accepted = listener.accept();
    accepted.setTcpNoDelay(true);
    return accepted;
  }

  private interface Call {
    String on(Socket socket) throws Exception;
  }

  private interface Action {
    void on(Socket socket) throws Exception;
  }

  /** One end of both pairs, with what is needed to tell whether a call should wait. */
  private static final class End {
    final String name;
    final Socket jdk;
    final Socket ours;
    int written;
    int read;
    boolean writeFailed;

    End(String name, Socket jdk, Socket ours) {
      this.name = name;
      this.jdk = jdk;
      this.ours = ours;
    }

    boolean writes() {
      return !jdk.isClosed() && !jdk.isOutputShutdown();
    }

    boolean reads() {
      return !jdk.isClosed() && !jdk.isInputShutdown();
    }
  }

  private static final class Sequence {
    private final Random random;
    private final End client;
    private final List<String> history = new ArrayList<>();

    Sequence(long seed, End client) {
      random = new Random(new Random(seed).nextLong());
      this.client = client;
      history.add("seed " + seed);
    }

    void playAgainst(End server) throws Exception {
      for (int i = 0; i < STEPS; i++) {
        boolean first = random.nextBoolean();
        step(first ? client : server, first ? server : client);
      }
      drain(client, server);
      drain(server, client);
    }

    private void step(End end, End peer) throws Exception {
      int dice = random.nextInt(100);
      int length = 1 + random.nextInt(1 << random.nextInt(14));
      if (dice < 33) {
        write(end, peer, length);
      } else if (dice < 63) {
        read(end, peer, length);
      } else if (dice < 78) {
        available(end);
      } else if (dice < 83) {
        history.add("pause");
        LockSupport.parkNanos(random.nextInt(3_000_000));
      } else if (dice < 85) {
        flood(end, peer);
      } else if (dice < 90) {
        compare(end, "shutdownOutput", doing(Socket::shutdownOutput), false);
      } else if (dice < 92) {
        available(end);
        compare(end, "shutdownInput", doing(Socket::shutdownInput), false);
      } else {
        close(end, peer, dice >= 97);
      }
    }

    /** TCP too drops what is still on its way at a reset, so that is let arrive first. */
    private void close(End end, End peer, boolean reset) throws Exception {
      if (!end.jdk.isClosed() && (reset || peer.written > end.read)) {
        available(peer);
      }
      if (reset) {
        compare(end, "linger 0", doing(socket -> socket.setSoLinger(true, 0)), false);
      }
      compare(end, "close", doing(Socket::close), false);
    }

    private void write(End end, End peer, int length) throws Exception {
      // Linux alone resets a connection that gets data when it is shut down in both directions.
      boolean deaf = !peer.jdk.isClosed() && !peer.reads() && !peer.writes();
      if (deaf || end.written - peer.read + length > MAX_UNREAD) {
        return;
      }
      Call write = doing(socket -> socket.getOutputStream().write(DATA, end.written, length));
      // News of the peer's close takes a moment, and until then a write may succeed.
      if (compare(end, "write " + length, write, peer.jdk.isClosed()).equals(DONE)) {
        end.written += length;
      } else {
        end.writeFailed = true;
      }
    }

    private String read(End end, End peer, int wanted) throws Exception {
      int due = end.reads() ? Math.min(wanted, peer.written - end.read) : 0;
      int timeoutMs = due == 0 && peer.writes() ? 1 : (int) PATIENCE.toMillis();
      Call read =
          socket -> {
            socket.setSoTimeout(timeoutMs);
            if (due == 0) {
              return "got " + socket.getInputStream().read();
            }
            byte[] bytes = socket.getInputStream().readNBytes(due);
            assertArrayEquals(
                Arrays.copyOfRange(DATA, end.read, end.read + due), bytes, history::toString);
            return DONE;
          };
      if (due == 0 && end.writeFailed && peer.jdk.isClosed()) {
        // The kernel reports a reset once, so after a failed write a read may find a plain end.
        read = eitherEnd(read);
      }
      String outcome = compare(end, "read " + due, read, false);
      end.read += outcome.equals(DONE) ? due : 0;
      return outcome;
    }

    private static Call eitherEnd(Call read) {
      return socket -> outcome(read, socket).replace("got -1", FAILED);
    }

    private void available(End end) throws Exception {
      compare(end, "available", socket -> "" + socket.getInputStream().available(), true);
    }

    /** Writes more than any buffer holds, to a reader that starts late. */
    private void flood(End end, End peer) throws Exception {
      if (!end.writes() || !peer.reads() || end.written != peer.read) {
        return;
      }
      history.add(end.name + " floods");
      for (boolean jdk : List.of(true, false)) {
        Socket from = jdk ? end.jdk : end.ours;
        Socket to = jdk ? peer.jdk : peer.ours;
        Call write = doing(socket -> socket.getOutputStream().write(DATA));
        var writer = SocketPairs.start(Thread.ofVirtual(), () -> write.on(from));
        LockSupport.parkNanos(random.nextInt(3_000_000));
        to.setSoTimeout((int) PATIENCE.toMillis());
        assertArrayEquals(DATA, to.getInputStream().readNBytes(DATA.length), history::toString);
        assertEquals(DONE, writer.result());
      }
    }

    private void drain(End end, End peer) throws Exception {
      if (read(end, peer, MAX_UNREAD).equals(DONE)) {
        read(end, peer, 1);
      }
    }

    /** Makes the call on both sockets. One that {@code settles} is repeated until they agree. */
    private String compare(End end, String what, Call call, boolean settles) throws Exception {
      String expected = outcome(call, end.jdk);
      String actual = outcome(call, end.ours);
      boolean isWrite = what.startsWith("write");
      long startNs = System.nanoTime();
      while (settles
          && !actual.equals(expected)
          && System.nanoTime() - startNs < PATIENCE.toNanos()
          && !(isWrite && actual.equals(FAILED))) {
        Thread.sleep(1);
        expected = isWrite ? expected : outcome(call, end.jdk);
        actual = outcome(call, end.ours);
      }
      history.add(end.name + " " + what + ": " + expected);
      assertEquals(expected, actual, history::toString);
      return expected;
    }

    private static String outcome(Call call, Socket socket) throws Exception {
      try {
        return call.on(socket);
      } catch (SocketTimeoutException e) {
        return "timeout";
      } catch (SocketException e) {
        return FAILED;
      }
    }

    private static Call doing(Action action) {
      return socket -> {
        action.on(socket);
        return DONE;
      };
    }
  }
}
