package io.proverb.plugin;

import io.proverb.Proverb;
import java.nio.channels.spi.SelectorProvider;
import java.util.Map;

/** How {@link Proverb#open} finds the implementation. Neither applications nor plugins use it. */
public interface ProverbFactory {
  /** Opens an instance. */
  Proverb open(Map<String, String> settings);

  /** Opens an instance whose sockets and selectors come from {@code channels}. */
  default Proverb open(Map<String, String> settings, SelectorProvider channels) {
    throw new UnsupportedOperationException("this proverb-core jar is older than the API's");
  }
}
