package io.proverb.core.instance;

import io.proverb.Metric;
import io.proverb.Status;
import io.proverb.core.ProverbMXBean;
import io.proverb.core.status.Printable;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Shows an instance's status in the platform's MBean server. */
final class StatusBean implements ProverbMXBean {
  private static final Logger LOG = LoggerFactory.getLogger(StatusBean.class);

  private final StatusCollector collector;
  private @Nullable ObjectName name;
  private boolean closed;

  /** Makes a bean that is not yet registered. */
  StatusBean(StatusCollector collector) {
    this.collector = collector;
  }

  @Override
  public List<Status> getStatus() {
    return collector.status();
  }

  @Override
  public Map<String, Long> getTotals() {
    return collector.sums();
  }

  @Override
  public List<Metric> getMetrics() {
    return collector.metrics();
  }

  /** Registers under the lowest free number, unless already closed. */
  synchronized void register() {
    for (int number = 1; name == null && !closed; number++) {
      try {
        name =
            ManagementFactory.getPlatformMBeanServer()
                .registerMBean(this, new ObjectName("io.proverb:type=Proverb,name=" + number))
                .getObjectName();
      } catch (InstanceAlreadyExistsException e) {
        LOG.trace("another instance has number {}", number, e);
      } catch (JMException e) {
        LOG.warn("the counters are not available over JMX: {}", Printable.message(e));
        return;
      }
    }
  }

  /** Unregisters. */
  synchronized void close() {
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
