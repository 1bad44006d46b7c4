package io.proverb.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code receive} does to whatever its target names. */
class SinkTest {
  @TempDir Path directory;
  private Path file;

  @BeforeEach
  void makeFile() throws IOException {
    file = Files.writeString(directory.resolve("file"), "precious").toRealPath();
  }

  private static void receive(Path target, String text) throws IOException {
    try (Sink sink = Sink.open(target.toString())) {
      sink.write(StandardCharsets.UTF_8.encode(text));
      sink.commit();
    }
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> files = Files.list(directory.toRealPath())) {
      return files.sorted().toList();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "short", "8 bytes.", "longer than before"})
  void shouldWriteIntoTheSameFileThroughEveryKindOfLink(String text) throws IOException {
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-----"));
    if (System.getProperty("user.name").equals("root")) {
      Files.setAttribute(file, "unix:uid", 1234);
      Files.setAttribute(file, "unix:gid", 5678);
    }
    Path hard = Files.createLink(file.resolveSibling("hard"), file);
    Path soft = Files.createSymbolicLink(file.resolveSibling("soft"), Path.of("file"));
    Map<String, Object> before = Files.readAttributes(file, "unix:ino,mode,uid,gid,nlink");

    receive(soft, text);

    assertEquals(text, Files.readString(hard));
    assertEquals(before, Files.readAttributes(file, "unix:ino,mode,uid,gid,nlink"));
    assertTrue(Files.isSymbolicLink(soft));
    assertEquals(List.of(file, hard, soft), files());
  }

  @Test
  void shouldHideTheDraftFromOthersAndKeepTheOldContentWithoutACommit() throws IOException {
    try (Sink sink = Sink.open(file.toString())) {
      sink.write(StandardCharsets.UTF_8.encode("half"));
      assertEquals(
          "rw-------",
          PosixFilePermissions.toString(Files.getPosixFilePermissions(files().getFirst())));
    }
    assertEquals("precious", Files.readString(file));
    assertEquals(List.of(file), files());
  }

  @ParameterizedTest
  @ValueSource(strings = {"missing", "link"})
  void shouldRefuseALinkThatLeadsNowhere(String destination) throws IOException {
    Path link = Files.createSymbolicLink(file.resolveSibling("link"), Path.of(destination));
    var e = assertThrows(TransferException.class, () -> receive(link, "new"));
    assertTrue(e.getMessage().contains("symbolic link that leads to no file"), e.getMessage());
    assertEquals(List.of(file, link), files());
  }

  @Test
  void shouldAppendToADescriptorThatIsOpenForThat() throws IOException {
    try (var _ = FileChannel.open(file, StandardOpenOption.APPEND)) {
      receive(Files.createSymbolicLink(file.resolveSibling("link"), descriptor()), " and new");
    }
    assertEquals("precious and new", Files.readString(file));
  }

  @Test
  void shouldRefuseADescriptorThatIsOpenOnlyForReading() throws IOException {
    try (var _ = FileChannel.open(file)) {
      var e = assertThrows(TransferException.class, () -> receive(descriptor(), "new"));
      assertTrue(e.getMessage().contains("not open for writing"), e.getMessage());
    }
    assertEquals("precious", Files.readString(file));
  }

  private Path descriptor() throws IOException {
    try (Stream<Path> open = Files.list(Path.of("/dev/fd"))) {
      return open.filter(this::isTheFile).findFirst().orElseThrow();
    }
  }

  private boolean isTheFile(Path descriptor) {
    try {
      return Files.readSymbolicLink(descriptor).equals(file);
    } catch (IOException closedMeanwhile) {
      return false;
    }
  }
}
