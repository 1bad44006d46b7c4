package io.proverb.reliability;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import org.junit.jupiter.api.Test;

/** The hardest case of the job {@code endings}. */
class EndingsTest {
  @Test
  void shouldDeliverAllThatKilledWriterWroteToStoppedReader()
      throws IOException, InterruptedException {
    String result = Endings.check(Route.SMCR_SHM, Endings.Ending.KILL, true);

    assertTrue(result.endsWith("300000 and an error"), result);
  }
}
