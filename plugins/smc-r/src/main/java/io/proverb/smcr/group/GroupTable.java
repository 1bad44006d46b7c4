package io.proverb.smcr.group;

import io.proverb.plugin.Scope;
import io.proverb.plugin.Task;
import io.proverb.plugin.TcpLink;
import io.proverb.smcr.link.PortFinder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An engine's link groups. Once retired, it closes the engine's scope when the last has gone. */
public final class GroupTable {
  final Scope scope;
  final int origin;

  private final List<LinkGroup> groups = new ArrayList<>();
  private final Task closeIfDone;
  private @Nullable PortFinder ports;
  private int handshakes;
  private boolean retired;

  /** {@code origin} is the first value of every count that wraps. */
  public GroupTable(Scope scope, int origin) {
    this.scope = scope;
    this.origin = origin;
    closeIfDone = scope.task(this::closeIfDone);
  }

  /** The finder of ports for a TCP connection, which is the last one's if that suits. */
  public PortFinder portsFor(TcpLink tcp) {
    long nowNs = scope.now();
    if (ports == null || !ports.suits(tcp, nowNs)) {
      ports = new PortFinder(tcp, nowNs);
    }
    return ports;
  }

  /** Has each group end as soon as it is unused. */
  public void retire() {
    retired = true;
    groups.forEach(LinkGroup::review);
    closeIfDone.request();
  }

  boolean isRetired() {
    return retired;
  }

  private void closeIfDone() {
    if (retired && handshakes == 0 && groups.isEmpty()) {
      scope.close();
    }
  }

  boolean hasHandshakes() {
    return handshakes > 0;
  }

  public void onHandshakeStarted() {
    handshakes++;
  }

  public void onHandshakeEnded() {
    handshakes--;
    if (groups.isEmpty()) {
      // A finder refers to devices, and so would keep a provider that was removed in memory.
      ports = null;
    } else if (retired) {
      groups.forEach(LinkGroup::review);
    }
    closeIfDone.request();
  }

  /** Every group that still holds resources, oldest first. */
  public List<LinkGroup> all() {
    return groups;
  }

  void add(LinkGroup group) {
    groups.add(group);
  }

  void remove(LinkGroup group) {
    groups.remove(group);
    ports = null;
    closeIfDone.request();
  }
}
