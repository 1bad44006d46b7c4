package io.proverb.micrometer;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.proverb.Proverb;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Registers a meter for each of {@link Proverb#metrics()}. It has no thread, and works only when a
 * meter is read. So the meter for a code or cause that is new appears one scrape later.
 *
 * {@snippet :
 * new ProverbMetrics(proverb).bindTo(registry);
 * }
 */
public final class ProverbMetrics implements MeterBinder, AutoCloseable {
  private final Proverb proverb;
  private final Tags tags;
  private final List<Binding> bindings = new CopyOnWriteArrayList<>();

  /** Makes a binder for an instance. */
  public ProverbMetrics(Proverb proverb) {
    this(proverb, Tags.empty());
  }

  /** Makes a binder whose meters have further tags, such as one that tells two instances apart. */
  public ProverbMetrics(Proverb proverb, Iterable<Tag> tags) {
    this.proverb = proverb;
    this.tags = Tags.of(tags);
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    var binding = new Binding(proverb, tags, registry);
    bindings.add(binding);
    binding.refresh();
  }

  /** Removes the meters, and leaves the instance open. */
  @Override
  public void close() {
    bindings.forEach(Binding::close);
    bindings.clear();
  }
}
