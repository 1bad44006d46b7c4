package io.proverb.verbs.testkit;

import io.proverb.verbs.SharedMemory;
import io.proverb.verbs.VerbsException;

/** What a shared region and a mapping have in common: both are a view of the same pages. */
interface SimSharedMemory extends SharedMemory {
  SharedPages.View view();

  @Override
  default void commit(long offset, long length) throws VerbsException {
    view().commit(offset, length);
  }

  @Override
  default void discard(long offset, long length) {
    view().discard(offset, length);
  }

  @Override
  default void await(long offset, int expected, long timeoutNs) {
    view().await(offset, expected, timeoutNs);
  }

  @Override
  default void wake(long offset) {
    view().wake(offset);
  }
}
