package io.proverb.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code send} and {@code receive} as two processes, over each protocol. */
@ParameterizedClass
@CsvSource({"smbdirect, 'smbdirect .*over shm.*, by RDMA read'", "smc-r, smc-r .*over shm"})
class TransferIT {
  private static final int MIB = 1 << 20;

  @Parameter(0)
  String scheme;

  @Parameter(1)
  String route;

  @TempDir Path from;
  @TempDir Path to;

  private Cli receive(String file) throws IOException {
    return Cli.start("receive", scheme + "://127.0.0.1:0", file);
  }

  private Path copy() {
    return to.resolve("the copy");
  }

  private static byte[] random(int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    return bytes;
  }

  private void assertRoute(Cli.Outcome outcome) {
    assertTrue(
        Pattern.compile("verified, " + route).matcher(outcome.succeeded().errors()).find(),
        outcome.errors());
  }

  private List<Path> received() throws IOException {
    try (Stream<Path> files = Files.list(to)) {
      return files.toList();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 9 * MIB + 13})
  void shouldReplaceAFileWithAWholeCopy(int length) throws Exception {
    Path original = Files.write(from.resolve("original"), random(length));
    Files.setPosixFilePermissions(
        Files.writeString(copy(), "old"), PosixFilePermissions.fromString("rw-------"));
    try (Cli receiver = receive(copy().toString())) {
      assertRoute(Cli.run("send", original.toString(), receiver.uri()));
      assertEquals(-1, Files.mismatch(original, copy()));
      assertRoute(receiver.finish());
    }
    assertEquals(List.of(copy()), received());
    assertEquals("rw-------", PosixFilePermissions.toString(Files.getPosixFilePermissions(copy())));
  }

  @Test
  void shouldAppendWhereTheShellDoes() throws Exception {
    Files.writeString(copy(), "old ");
    Path original = Files.writeString(from.resolve("original"), "new");
    try (Cli receiver =
        Cli.inShell(
            "{ \"$@\" && echo ' later'; } >>'" + copy() + "'",
            "receive",
            scheme + "://127.0.0.1:0",
            "/dev/stdout")) {
      assertRoute(Cli.run("send", original.toString(), receiver.uri()));
      assertRoute(receiver.finish());
    }
    assertEquals("old new later\n", Files.readString(copy()));
  }

  @Test
  void shouldCarryAPipeThatIsLargerThanTheHeap() throws Exception {
    pipe(100);
  }

  @Test
  @Timeout(900)
  @EnabledIfSystemProperty(
      named = "hugePipe",
      matches = "true",
      disabledReason = "takes long; run with -DhugePipe=true")
  void shouldCarryFiveGibibytesFromAPipe() throws Exception {
    pipe(5 * 1024);
  }

  private void pipe(int mebibytes) throws Exception {
    try (Cli receiver = receive("-");
        Cli sender = Cli.start("send", "-", receiver.uri());
        ExecutorService threads = Executors.newSingleThreadExecutor()) {
      Future<?> writer =
          threads.submit(
              () -> {
                ByteBuffer block = ByteBuffer.wrap(random(MIB));
                try (OutputStream input = sender.input()) {
                  for (int i = 0; i < mebibytes; i++) {
                    input.write(block.putInt(0, i).array());
                  }
                }
                return null;
              });
      ByteBuffer expected = ByteBuffer.wrap(random(MIB));
      byte[] actual = new byte[MIB];
      InputStream output = receiver.output();
      for (int i = 0; i < mebibytes; i++) {
        assertEquals(MIB, output.readNBytes(actual, 0, MIB));
        assertTrue(Arrays.equals(expected.putInt(0, i).array(), actual), "mebibyte " + i);
      }
      writer.get();
      assertEquals(-1, output.read());
      Cli.Outcome sent = sender.finish();
      assertRoute(sent);
      assertTrue(
          sent.errors().contains("sent " + (long) mebibytes * MIB + " bytes"), sent.errors());
      assertRoute(receiver.finish());
    }
  }

  @Test
  void shouldTellBothEndsWhenTheFileCannotGrowAndKeepTheOldOne() throws Exception {
    Files.writeString(copy(), "old");
    // Shared memory counts against the file size limit too, so the limit leaves room for it.
    try (Cli receiver =
        Cli.inShell(
            "ulimit -f 81920 && exec \"$@\"",
            "receive",
            scheme + "://127.0.0.1:0",
            copy().toString())) {
      Cli.run("send", "/dev/zero", receiver.uri())
          .failedWith(1, "the receiver failed: cannot write .*the copy: File too large");
      receiver.finish().failedWith(1, "cannot write .*the copy: File too large");
    }
    assertEquals(List.of(copy()), received());
    assertEquals("old", Files.readString(copy()));
  }

  @Test
  void shouldReportAFullDiskEvenAfterTheLastByteWasSent() throws Exception {
    Path original = Files.write(from.resolve("original"), random(1));
    try (Cli receiver = receive("/dev/full")) {
      Cli.run("send", original.toString(), receiver.uri()).failedWith(1, "No space left on device");
      receiver.finish().failedWith(1, "No space left on device");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"sender", "receiver"})
  void shouldReportAKilledPeerWhileThePipeIsQuiet(String victim) throws Exception {
    try (Cli receiver = receive(copy().toString());
        Cli sender = Cli.start("send", "-", receiver.uri())) {
      sender.input().write(random(MIB));
      sender.input().flush();
      Cli.await(() -> Files.size(received().getFirst()) == MIB);
      boolean senderDies = victim.equals("sender");
      (senderDies ? sender : receiver).handle().destroyForcibly();
      (senderDies ? receiver : sender)
          .finish()
          .failedWith(1, "lost the " + victim + " after 1048576 bytes");
      assertFalse(Files.exists(copy()));
      assertEquals(senderDies, received().isEmpty());
    }
  }

  @Test
  void shouldReportAPortInUseAndThenARefusedConnection() throws Exception {
    String uri;
    try (Cli first = receive(copy().toString())) {
      uri = first.uri();
      Cli.run("receive", uri, copy().toString()).failedWith(1, "in use|already");
      first.handle().destroy();
      first.finish();
    }
    assertEquals(List.of(), received());
    Cli.run("send", "pom.xml", uri).failedWith(1, "refused|nobody|no listener");
  }
}
