package io.proverb.agent;

import static io.proverb.agent.Counts.PLAIN;
import static io.proverb.agent.Counts.TAKEN;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.ByteStream;
import io.proverb.Proverb;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousSocketChannel;
import java.nio.channels.FileChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The JDK's own socket classes, in a JVM that has the agent and embeds Proverb too. */
class SocketsIT {
  /** Which ends the agent takes. */
  @SuppressWarnings("ImmutableEnumChecker")
  enum Ends {
    BOTH(TAKEN, TAKEN, "{taken=2}"),
    CLIENT(TAKEN, PLAIN, "{excluded=1, fell-back=1}"),
    SERVER(PLAIN, TAKEN, "{excluded=1, fell-back=1}"),
    NEITHER(PLAIN, PLAIN, "{excluded=2}");

    final InetAddress client;
    final InetAddress server;
    final String counts;

    Ends(InetAddress client, InetAddress server, String counts) {
      this.client = client;
      this.server = server;
      this.counts = counts;
    }
  }

  private final Counts counts = new Counts();

  @AutoClose("shutdownNow")
  private final ExecutorService threads = Executors.newCachedThreadPool();

  @ParameterizedTest
  @EnumSource
  void shouldGiveSocketsTheirUsualManners(Ends ends) throws Exception {
    try (var server = new ServerSocket(0, 1, ends.server);
        var client = new Socket()) {
      client.setKeepAlive(true);
      client.setSoTimeout(5);
      client.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      int boundPort = client.getLocalPort();
      client.connect(new InetSocketAddress(ends.client, server.getLocalPort()));
      try (Socket accepted = server.accept()) {
        assertEquals(boundPort, accepted.getPort());
        assertEquals(ends.client.getHostName(), client.getInetAddress().getHostName());
        assertTrue(client.getKeepAlive());
        assertThrows(SocketTimeoutException.class, client.getInputStream()::read);

        Thread.currentThread().interrupt();
        client.getOutputStream().write(7);
        assertEquals(7, accepted.getInputStream().read());
        assertTrue(Thread.interrupted());

        client.close();
        assertEquals(-1, accepted.getInputStream().read());
        assertEquals(ends != Ends.BOTH, runsOnTheJdk(accepted));
      }
    }
    counts.assertGrewBy(ends.counts);
  }

  /** Whose code refuses to write after the output was shut. */
  private static boolean runsOnTheJdk(Socket socket) throws IOException {
    OutputStream out = socket.getOutputStream();
    socket.shutdownOutput();
    return Stream.of(assertThrows(IOException.class, () -> out.write(1)).getStackTrace())
        .anyMatch(frame -> frame.getClassName().equals("sun.nio.ch.NioSocketImpl"));
  }

  @ParameterizedTest
  @EnumSource
  void shouldMoveFilesWithoutTheJdksSmallCopies(Ends ends, @TempDir Path folder) throws Exception {
    byte[] content = new byte[1_000_003];
    new Random(1).nextBytes(content);
    try (var server = ServerSocketChannel.open().bind(new InetSocketAddress(ends.server, 0));
        var client =
            SocketChannel.open(new InetSocketAddress(ends.client, server.socket().getLocalPort()));
        var accepted = server.accept();
        var source = FileChannel.open(Files.write(folder.resolve("source"), content));
        var copy =
            FileChannel.open(Files.createFile(folder.resolve("copy")), StandardOpenOption.WRITE)) {
      Future<Long> received = threads.submit(() -> copy.transferFrom(accepted, 0, Long.MAX_VALUE));
      for (long at = 0; at < content.length; ) {
        at += source.transferTo(at, Long.MAX_VALUE, client);
      }
      client.shutdownOutput();

      assertEquals(content.length, received.get());
      assertArrayEquals(content, Files.readAllBytes(folder.resolve("copy")));
      assertTrue(
          Stream.of(
                  assertThrows(IOException.class, () -> source.transferTo(0, 1, client))
                      .getStackTrace())
              .anyMatch(frame -> frame.getMethodName().equals("sendFile")));
    }
    counts.assertGrewBy(ends.counts);
  }

  @Test
  void shouldGoThroughASocksProxy() throws Exception {
    try (var proxy = new ServerSocket(0, 1, TAKEN);
        var client =
            new Socket(
                new Proxy(
                    Proxy.Type.SOCKS, new InetSocketAddress("127.0.0.1", proxy.getLocalPort())))) {
      Future<String> asked =
          threads.submit(
              () -> {
                try (Socket caller = proxy.accept()) {
                  InputStream in = caller.getInputStream();
                  in.skipNBytes(in.readNBytes(2)[1]);
                  caller.getOutputStream().write(new byte[] {5, 0});
                  byte[] host = in.readNBytes(in.readNBytes(5)[4]);
                  in.skipNBytes(2);
                  caller.getOutputStream().write(new byte[] {5, 0, 0, 1, 0, 0, 0, 0, 0, 0, 42});
                  return new String(host, US_ASCII);
                }
              });

      client.connect(InetSocketAddress.createUnresolved("behind.test", 80));

      assertEquals("behind.test", asked.get());
      assertEquals(42, client.getInputStream().read());
    }
    counts.assertGrewBy("{taken=2}");
  }

  @Test
  void shouldCountWhatBypassesIt() throws IOException {
    AsynchronousSocketChannel.open().close();

    counts.assertGrewBy("{bypassed=1}");
    assertEquals(Set.of("AsynchronousSocketChannel"), Counts.row("bypassed").keySet());
  }

  @Test
  void shouldLeaveAnEmbeddedProverbItsOwnSockets() throws IOException {
    try (Proverb embedded = Proverb.open();
        var listener = embedded.listenStreams("smc-r://127.0.0.1:0?fallback=false");
        var client = new Socket(TAKEN, listener.address().getPort());
        ByteStream accepted = listener.accept()) {
      client.getOutputStream().write(1);

      assertEquals(1, accepted.read(ByteBuffer.allocate(9)));
      assertEquals("shm", accepted.path().provider());
    }
    counts.assertGrewBy("{taken=1}");
  }
}
