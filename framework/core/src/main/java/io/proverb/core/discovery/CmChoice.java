package io.proverb.core.discovery;

import io.proverb.settings.Settings;
import io.proverb.verbs.Device;
import io.proverb.verbs.Driver;
import io.proverb.verbs.LinkType;
import java.util.function.Predicate;

/**
 * The provider whose connection manager serves a protocol that shakes hands over TCP.
 *
 * @param named whether the URI names it. Only then is a UDP port used for iWARP
 * @param settings those of the URI
 */
public record CmChoice(String provider, Driver driver, boolean named, Settings settings) {
  boolean has(Predicate<LinkType> kind) {
    return driver.devices().stream().map(Device::linkType).anyMatch(kind);
  }

  /** Whether discovery has any way through this provider. */
  public boolean discovers() {
    return named || has(kind -> kind != LinkType.IWARP);
  }
}
