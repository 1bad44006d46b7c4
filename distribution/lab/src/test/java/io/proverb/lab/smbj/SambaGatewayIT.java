package io.proverb.lab.smbj;

import static io.proverb.lab.smbj.SmbjClient.MIB;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.hierynomus.mserref.NtStatus;
import com.hierynomus.mssmb2.SMB2Dialect;
import com.hierynomus.mssmb2.SMBApiException;
import com.hierynomus.smbj.SmbConfig;
import com.hierynomus.smbj.session.Session;
import com.hierynomus.smbj.share.File;
import io.proverb.Proverb;
import io.proverb.gateway.Gateway;
import io.proverb.lab.Lab;
import io.proverb.lab.LabTest;
import io.proverb.smbj.BulkFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * smbj reaches Debian's Samba, which has no SMB Direct, through the gateway. No guest is involved.
 */
@LabTest
class SambaGatewayIT {
  private static final String HOST = "127.0.0.1";

  private static Path directory;
  private static Proverb proverb;
  private static Gateway gateway;

  /** A way to the share, and whether to copy in bulk or through smbj's File API. */
  private record Way(String name, SmbConfig.Builder config, boolean bulk) {}

  @BeforeAll
  static void startSambaAndGateway() throws IOException {
    directory = Files.createTempDirectory(Path.of("/dev/shm"), "smbj");
    String script =
        "exec samba-share %s '[secret]' 'path = %1$s' 'read only = no' 'server smb encrypt = required'";
    Lab.host().start(script.formatted(directory)).await("listening");
    proverb = Proverb.open();
    gateway = Gateway.start(proverb, "smbdirect://" + HOST, "tcp://" + HOST + ":445");
  }

  @AfterAll
  static void stopGateway() throws IOException {
    gateway.close();
    proverb.close();
    Lab.host().run("rm -rf " + directory);
  }

  private static SmbjClient connect(SmbConfig.Builder config) throws IOException {
    return new SmbjClient(config.build(), HOST, "root", "share");
  }

  @ParameterizedTest
  @ValueSource(strings = {"iwarp", "shm"})
  void shouldWriteListAndReadBackThroughTheGateway(String provider) throws IOException {
    try (SmbjClient client = connect(SmbjClient.over(provider))) {
      assertEquals(provider, client.provider());
      for (int size : new int[] {0, 1, MIB + 1, 9 * MIB}) {
        client.plainRoundTrip("inline-", size);
        assertEquals(Optional.empty(), client.bulkRoundTrip("bulk-", size, bulk -> bulk));
      }
      client.checkListing();
      SmbjClient.checkOnDisk(Lab.host(), directory.toString(), client.summary());
    }
  }

  /** On Samba, because the ksmbd of Linux 6.12 cannot send an encrypted message over SMB Direct. */
  @Test
  void shouldGoInlineOnAnEncryptedShare() throws IOException {
    try (SmbjClient clear = connect(SmbjClient.over("iwarp"))) {
      Session session = clear.share.getTreeConnect().getSession();
      var refusal = assertThrows(SMBApiException.class, () -> session.connectShare("secret"));
      assertEquals(NtStatus.STATUS_ACCESS_DENIED, refusal.getStatus());
    }
    SmbConfig config = SmbjClient.over("iwarp").withEncryptData(true).build();
    try (SmbjClient client = new SmbjClient(config, HOST, "root", "secret")) {
      client.plainRoundTrip("plain-", 2 * MIB);
      String reason =
          client.bulkRoundTrip("secret-", 2 * MIB, BulkFile::allowingUnsignedData).orElseThrow();
      assertTrue(reason.contains("encrypted"), reason);
      client.checkListing();
      SmbjClient.checkOnDisk(Lab.host(), directory.toString(), client.summary());
    }
  }

  @Test
  void shouldGoInlineOnASignedSessionAndOverTcp() throws IOException {
    try (SmbjClient client = connect(SmbjClient.over("iwarp").withSigningRequired(true))) {
      String reason = client.bulkRoundTrip("signed-", 2 * MIB, bulk -> bulk).orElseThrow();
      assertTrue(reason.contains("signing"), reason);
      SmbjClient.checkOnDisk(Lab.host(), directory.toString(), client.summary());
    }
    try (SmbjClient client = connect(SmbConfig.builder());
        File file = client.open("tcp")) {
      assertTrue(BulkFile.of(file).inlineReason().orElseThrow().contains("not an open SMB Direct"));
    }
  }

  /** Prints the table in docs/smb-software.md. It checks every copy, and asserts no speed. */
  @Test
  void shouldCopyAFileIntactEveryWay() throws IOException {
    boolean measure = System.getenv("LAB_LONG") != null;
    byte[] content = SmbjClient.content(measure ? 128 * MIB : 4 * MIB);
    int rounds = measure ? 3 : 1;
    List<Way> ways =
        List.of(
            new Way("TCP, File API, signed", SmbConfig.builder(), false),
            new Way("TCP, File API, SMB 2.1 unsigned", unsignedSmb2(), false),
            new Way("TCP, BulkFile, SMB 2.1 unsigned", unsignedSmb2(), true),
            new Way("gateway, iwarp, File API, signed", SmbjClient.over("iwarp"), false),
            new Way("gateway, iwarp, BulkFile", SmbjClient.over("iwarp"), true),
            new Way("gateway, shm, BulkFile", SmbjClient.over("shm"), true));
    Map<Way, List<long[]>> times = new LinkedHashMap<>();
    ByteBuffer copy = ByteBuffer.allocate(content.length);
    // Round 0 warms up.
    for (int round = measure ? 0 : 1; round <= rounds; round++) {
      for (Way way : ways) {
        long[] time = copyInAndOut(way, content, copy);
        if (round > 0) {
          times.computeIfAbsent(way, _ -> new ArrayList<>()).add(time);
        }
      }
    }
    times.forEach(
        (way, runs) ->
            System.out.printf(
                "%-34s write %s, read %s%n",
                way.name(), rate(content, runs, 0), rate(content, runs, 1)));
  }

  private static SmbConfig.Builder unsignedSmb2() {
    return SmbConfig.builder().withDialects(SMB2Dialect.SMB_2_1).withSigningEnabled(false);
  }

  /** Returns the nanoseconds that the write and the read took. */
  private static long[] copyInAndOut(Way way, byte[] content, ByteBuffer copy) throws IOException {
    Arrays.fill(copy.clear().array(), (byte) 0);
    try (SmbjClient client = connect(way.config());
        File file = client.open("copy")) {
      long start = System.nanoTime();
      if (way.bulk()) {
        BulkFile.of(file).write(ByteBuffer.wrap(content), 0);
      } else {
        file.write(content, 0);
      }
      long written = System.nanoTime();
      if (way.bulk()) {
        BulkFile.of(file).read(copy, 0);
      } else {
        try (InputStream in = file.getInputStream()) {
          in.readNBytes(copy.array(), 0, content.length);
        }
      }
      long read = System.nanoTime();
      assertArrayEquals(content, copy.array(), way.name());
      return new long[] {written - start, read - written};
    } finally {
      Files.deleteIfExists(directory.resolve("copy"));
    }
  }

  private static String rate(byte[] content, List<long[]> runs, int direction) {
    long[] rates =
        runs.stream().mapToLong(run -> content.length * 1000L / run[direction]).sorted().toArray();
    return "%5d MB/s (%d to %d)"
        .formatted(rates[rates.length / 2], rates[0], rates[rates.length - 1]);
  }
}
