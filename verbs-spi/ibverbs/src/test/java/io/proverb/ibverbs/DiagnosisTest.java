package io.proverb.ibverbs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ServiceLoader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(value = OS.LINUX, disabledReason = "libibverbs needs Linux")
class DiagnosisTest {
  @TempDir Path root;

  @Test
  void shouldNameEachMissingPieceInTurn() throws IOException {
    assertUnavailable("no RDMA device", () -> Diagnosis.checkDevices(root));
    Files.createDirectories(root.resolve("sys/class/infiniband/mlx5_0"));
    assertUnavailable("modprobe ib_uverbs", () -> Diagnosis.checkDevices(root));
    Files.createFile(Files.createDirectories(root.resolve("dev/infiniband")).resolve("uverbs0"));
    assertUnavailable("modprobe rdma_ucm", () -> Diagnosis.checkDevices(root));
    Files.createFile(root.resolve("dev/infiniband/rdma_cm"));
    Diagnosis.checkDevices(root);
  }

  @Test
  void shouldNameMissingLibraryAndItsPackage() {
    assertUnavailable(
        "/lib, /usr/lib or the folders that 'ldconfig -v' lists; install absent1",
        () -> Call.library("libabsent.so.1", "absent1"));
  }

  @Test
  void shouldBeFoundAsService() {
    assertTrue(
        ServiceLoader.load(VerbsProvider.class).stream()
            .anyMatch(found -> found.get().name().equals("ibverbs")));
  }

  private static void assertUnavailable(String expected, Executable call) {
    VerbsException failure = assertThrows(VerbsException.class, call);
    assertEquals(VerbsException.Reason.UNAVAILABLE, failure.reason());
    assertTrue(failure.getMessage().contains(expected), failure::getMessage);
  }
}
