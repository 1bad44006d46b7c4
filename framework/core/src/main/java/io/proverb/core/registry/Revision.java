package io.proverb.core.registry;

/**
 * One installed revision of a protocol or provider.
 *
 * @param <T> what was installed
 */
public final class Revision<T> {
  public final String name;
  public final T plugin;

  Revision(String name, T plugin) {
    this.name = name;
    this.plugin = plugin;
  }
}
