package io.proverb.core.context;

import io.proverb.core.connection.SessionServices;
import io.proverb.core.discovery.AbsentPeers;
import io.proverb.core.registry.Registry;
import io.proverb.core.resource.MemoryBudget;
import io.proverb.core.status.FallbackLog;
import io.proverb.core.tcp.Network;
import io.proverb.settings.Settings;
import java.time.Duration;

/** What all shards of an instance share. Thread-safe. */
public final class InstanceContext {
  public final Settings settings;
  public final Platform platform;
  public final Network network;
  public final Registry registry = new Registry();
  public final AbsentPeers absentPeers = new AbsentPeers();
  public final FallbackLog fallbacks;
  public final SessionServices services;
  public final MemoryBudget budget;
  public final Quota connections;
  public final Quota handshakes;
  public volatile Duration drainTimeout;

  public InstanceContext(Settings settings, Platform platform) {
    this.settings = settings;
    this.platform = platform;
    network = platform.network();
    drainTimeout = settings.get(InstanceSettings.DRAIN_TIMEOUT);
    budget = new MemoryBudget(() -> InstanceSettings.memoryBudget(settings, platform::totalMemory));
    fallbacks = new FallbackLog(settings.get(InstanceSettings.WARN_ON_FALLBACK));
    services = new SessionServices(platform.outside());
    connections = new Quota(InstanceSettings.MAX_CONNECTIONS, settings);
    handshakes = new Quota(InstanceSettings.MAX_HANDSHAKES, settings);
  }
}
