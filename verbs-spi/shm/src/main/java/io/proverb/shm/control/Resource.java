package io.proverb.shm.control;

/** Something that its driver closes, unless it was closed before. */
public interface Resource extends AutoCloseable {
  @Override
  void close();
}
