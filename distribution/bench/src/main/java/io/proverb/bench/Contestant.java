package io.proverb.bench;

import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;

/** What runs one peer's trials. */
interface Contestant extends Closeable {
  /** How long a trial may take before it counts as stuck. */
  Duration PATIENCE = Duration.ofMinutes(1);

  Sample run(Trial trial) throws IOException, InterruptedException;

  /** The processor time that its JIT compilers have taken so far. */
  default long compilerNs() throws IOException {
    return 0;
  }

  @Override
  default void close() {}
}
