package io.proverb.core.instance;

import io.proverb.Status;
import io.proverb.core.ProverbMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Shows an instance's status in the platform's MBean server. */
public final class StatusBean implements ProverbMXBean {
  private static final Logger LOG = LoggerFactory.getLogger(StatusBean.class);

  private final Supplier<List<Status>> status;
  private @Nullable ObjectName name;
  private boolean closed;

  /** Makes a bean that is not yet registered. */
  public StatusBean(Supplier<List<Status>> status) {
    this.status = status;
  }

  @Override
  public List<Status> getStatus() {
    return status.get();
  }

  @Override
  public Map<String, Long> getTotals() {
    Map<String, Long> totals = new TreeMap<>();
    for (Status row : status.get()) {
      row.counters()
          .forEach((counter, value) -> totals.merge(row.kind() + "." + counter, value, Long::sum));
    }
    return totals;
  }

  /** Registers under the lowest free number, unless already closed. */
  public synchronized void register() {
    for (int number = 1; name == null && !closed; number++) {
      try {
        name =
            ManagementFactory.getPlatformMBeanServer()
                .registerMBean(this, new ObjectName("io.proverb:type=Proverb,name=" + number))
                .getObjectName();
      } catch (InstanceAlreadyExistsException e) {
        LOG.trace("another instance has number {}", number, e);
      } catch (JMException e) {
        LOG.warn("the counters are not available over JMX: {}", e.getMessage());
        return;
      }
    }
  }

  /** Unregisters. */
  public synchronized void close() {
    closed = true;
    try {
      if (name != null) {
        ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
      }
    } catch (JMException e) {
      LOG.debug("the bean was already gone", e);
    }
  }
}
