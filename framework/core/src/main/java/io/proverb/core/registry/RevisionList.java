package io.proverb.core.registry;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * The revisions of one kind of plugin. Readers take no lock, so shards can look at any time.
 *
 * @param <T> the kind of plugin
 */
public final class RevisionList<T> {
  private final List<Revision<T>> installed = new CopyOnWriteArrayList<>();
  private final Map<String, Long> removedAtNs = new ConcurrentHashMap<>();

  public Revision<T> add(String name, T plugin) {
    var revision = new Revision<>(name, plugin);
    installed.addFirst(revision);
    return revision;
  }

  public void remove(Revision<T> revision, long nowNs) {
    removedAtNs.put(revision.name, nowNs);
    installed.remove(revision);
  }

  /** The revision that takes new connections. */
  public Optional<Revision<T>> current(String name) {
    return installed.stream().filter(revision -> revision.name.equals(name)).findFirst();
  }

  /** The current revision of each name, by name. */
  public List<Revision<T>> current() {
    Map<String, Revision<T>> byName = new TreeMap<>();
    installed.forEach(revision -> byName.putIfAbsent(revision.name, revision));
    return List.copyOf(byName.values());
  }

  /** How much is left of a period that began when a revision of this name was last removed. */
  public long leftSinceRemoval(String name, long periodNs, long nowNs) {
    Long removedNs = removedAtNs.get(name);
    return removedNs == null ? 0 : Math.max(0, periodNs - (nowNs - removedNs));
  }
}
