package io.proverb.smcr;

import io.proverb.plugin.Endpoint;
import io.proverb.plugin.Scope;
import io.proverb.plugin.TcpLink;
import io.proverb.plugin.TcpProtocol;
import io.proverb.settings.Settings;
import io.proverb.smcr.group.GroupTable;
import io.proverb.smcr.handshake.HandshakeContext;
import io.proverb.smcr.settings.Options;

/** The protocol on one shard. To its peers it is a host of its own, with its own link groups. */
final class SmcEngine implements TcpProtocol.Engine {
  private final GroupTable groups;
  private final HandshakeContext handshakes;
  private Options latest = new Options(Settings.DEFAULTS);

  SmcEngine(Scope scope, int origin) {
    groups = new GroupTable(scope, origin);
    handshakes = new HandshakeContext(scope, groups);
  }

  @Override
  public void connect(Endpoint endpoint, TcpLink tcp) {
    handshakes.connect(endpoint, tcp, optionsOf(endpoint));
  }

  @Override
  public void accept(Endpoint endpoint, TcpLink tcp) {
    handshakes.accept(endpoint, tcp, optionsOf(endpoint));
  }

  private Options optionsOf(Endpoint endpoint) {
    if (!latest.settings.asMap().equals(endpoint.settings().asMap())) {
      latest = new Options(endpoint.settings());
    }
    return latest;
  }

  @Override
  public void retire() {
    groups.retire();
  }
}
