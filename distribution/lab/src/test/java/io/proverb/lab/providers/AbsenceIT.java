package io.proverb.lab.providers;

import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.lab.Lab;
import io.proverb.lab.LabTest;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * With a piece of the RDMA stack hidden, {@code proverb devices} names it and the rest is usable.
 */
@LabTest
class AbsenceIT {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "mount --bind /dev/null /usr/lib/x86_64-linux-gnu/libibverbs.so.1 | libibverbs.so.1 is not in ",
        "mount --bind /dev/null /usr/lib/x86_64-linux-gnu/librdmacm.so.1 | librdmacm.so.1 is not in ",
        "mount -t tmpfs none /sys/class | this host has no RDMA device"
      })
  void shouldNameWhatIsMissing(String hide, String cause) {
    String output = Lab.host().run("unshare --mount bash -ec '" + hide + "; proverb devices'");
    for (String line :
        List.of(
            "ibverbs: unusable: " + cause,
            "disni: unusable: libdisni.so is not on",
            "shm: usable",
            "iwarp: usable")) {
      assertTrue(output.contains("provider " + line), output);
    }
  }
}
