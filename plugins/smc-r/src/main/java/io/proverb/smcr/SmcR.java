package io.proverb.smcr;

import io.proverb.plugin.Protocol;
import io.proverb.plugin.Scope;
import io.proverb.plugin.TcpProtocol;
import io.proverb.settings.Setting;
import io.proverb.smcr.settings.Options;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/** The {@code smc-r://} protocol: versions 1, 2 and 2.1, client and server. */
@Component(service = Protocol.class)
public final class SmcR implements TcpProtocol {
  private final int origin;

  /** Makes the protocol. */
  public SmcR() {
    this(0);
  }

  /**
   * Starts sequence numbers, wrap counts and credit counts at {@code origin} in place of 0, so that
   * a test soon passes 65535. Both ends must use the same value.
   */
  SmcR(int origin) {
    this.origin = origin;
  }

  @Override
  public String scheme() {
    return "smc-r";
  }

  @Override
  public boolean isStream() {
    return true;
  }

  @Override
  public List<Setting<?>> settings() {
    return Options.DECLARED;
  }

  @Override
  public Engine start(Scope scope) {
    return new SmcEngine(scope, origin);
  }
}
