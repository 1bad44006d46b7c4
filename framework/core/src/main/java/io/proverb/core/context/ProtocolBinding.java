package io.proverb.core.context;

import io.proverb.core.connection.Session;
import io.proverb.core.registry.Revision;
import io.proverb.core.resource.ResourceTracker;
import io.proverb.core.resource.RevocableScope;
import io.proverb.plugin.Protocol;
import io.proverb.plugin.TcpProtocol;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One protocol revision on one shard: its connections, and its engine if it has one. */
public final class ProtocolBinding {
  final Revision<Protocol> revision;
  final Set<Session> sessions = new LinkedHashSet<>();

  private final ResourceTracker resources;
  private TcpProtocol.@Nullable Engine engine;
  private @Nullable RevocableScope engineScope;
  private boolean engineRetired;

  ProtocolBinding(Revision<Protocol> revision, ResourceTracker resources) {
    this.revision = revision;
    this.resources = resources;
  }

  /**
   * The engine, started if there is none. One that throws takes its connections with it, and the
   * next starts afresh.
   */
  TcpProtocol.Engine engine(Runnable onClosed) {
    if (engine == null) {
      RevocableScope scope = resources.open("the " + revision.name + " plugin", this::failSessions);
      engineScope = scope;
      scope.onClose(
          () -> {
            engine = null;
            engineScope = null;
            onClosed.run();
          });
      try {
        engine = ((TcpProtocol) revision.plugin).start(scope);
      } finally {
        if (engine == null) {
          scope.close();
        }
      }
    }
    return engine;
  }

  private void failSessions(IOException cause) {
    List.copyOf(sessions).forEach(session -> session.fail(cause));
  }

  void retireEngine() {
    if (engineScope != null && engine != null && !engineRetired) {
      engineRetired = true;
      engineScope.run(engine::retire);
    }
  }

  void closeEngine() {
    if (engineScope != null) {
      engineScope.close();
    }
  }

  boolean hasEngine() {
    return engineScope != null;
  }
}
