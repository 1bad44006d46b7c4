package io.proverb.core.context;

import io.proverb.core.status.Failure;
import io.proverb.settings.Setting;
import io.proverb.settings.Settings;
import java.net.ConnectException;
import java.util.concurrent.atomic.AtomicInteger;

/** A stated limit on how many of something there may be. Thread-safe. */
public final class Quota {
  private final AtomicInteger used = new AtomicInteger();
  private final String setting;
  private final int limit;

  public Quota(Setting<Integer> setting, Settings settings) {
    this.setting = setting.name();
    this.limit = settings.get(setting);
  }

  public void take() throws ConnectException {
    if (used.getAndUpdate(count -> count < limit ? count + 1 : count) >= limit) {
      throw reached();
    }
  }

  public void requireRoom() throws ConnectException {
    if (used() >= limit) {
      throw reached();
    }
  }

  private ConnectException reached() {
    return Failure.LIMIT_REACHED.mark(
        new ConnectException("the limit " + setting + "=" + limit + " is reached"));
  }

  public void giveBack() {
    used.decrementAndGet();
  }

  public int used() {
    return used.get();
  }
}
