package io.proverb.core.registry;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The revisions of one kind of plugin. Readers take no lock, so shards can look at any time.
 *
 * @param <T> the kind of plugin
 */
public final class RevisionList<T> {
  private final List<Revision<T>> installed = new ArrayList<>();
  private volatile List<Revision<T>> current = List.of();
  private final Map<String, Long> removedAtNs = new ConcurrentHashMap<>();

  public synchronized Revision<T> add(String name, T plugin) {
    var revision = new Revision<>(name, plugin);
    installed.addFirst(revision);
    publish();
    return revision;
  }

  public synchronized void remove(Revision<T> revision, long nowNs) {
    removedAtNs.put(revision.name, nowNs);
    installed.remove(revision);
    publish();
  }

  private void publish() {
    Map<String, Revision<T>> byName = new TreeMap<>();
    installed.forEach(revision -> byName.putIfAbsent(revision.name, revision));
    current = List.copyOf(byName.values());
  }

  /** The revision that takes new connections. */
  public Optional<Revision<T>> current(String name) {
    for (Revision<T> revision : current) {
      if (revision.name.equals(name)) {
        return Optional.of(revision);
      }
    }
    return Optional.empty();
  }

  /** The current revision of each name, by name. */
  public List<Revision<T>> current() {
    return current;
  }

  /** How much is left of a period that began when a revision of this name was last removed. */
  public long leftSinceRemoval(String name, long periodNs, long nowNs) {
    Long removedNs = removedAtNs.get(name);
    return removedNs == null ? 0 : Math.max(0, periodNs - (nowNs - removedNs));
  }
}
