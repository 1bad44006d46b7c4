package io.proverb.nio;

import io.proverb.Proverb;
import io.proverb.nio.channel.SocketPolicy;
import io.proverb.nio.channel.StreamProvider;
import io.proverb.sockets.StreamProfile;
import java.net.InetSocketAddress;
import java.nio.channels.spi.SelectorProvider;
import java.util.Map;

/** The providers that one suite runs on. The JDK's shows what the others must do. */
enum Mode {
  JDK(""),
  SMC_R("smc-r"),
  PLAIN_TCP("tcp"),
  LEFT_ALONE("");

  static final Proverb PROVERB =
      Proverb.open(Map.of("dispatchers", "3", "warn-on-fallback", "false"));

  /** What each connection must report, or empty if Proverb must not have made it. */
  final String protocol;

  Mode(String protocol) {
    this.protocol = protocol;
  }

  SelectorProvider provider() {
    return switch (this) {
      case JDK -> SelectorProvider.provider();
      case SMC_R -> provider("smc-r?fallback=false");
      case PLAIN_TCP -> provider("tcp");
      case LEFT_ALONE ->
          new StreamProvider(
              StreamProfile.of(PROVERB, "smc-r"),
              SelectorProvider.provider(),
              new SocketPolicy() {
                @Override
                public boolean takesConnect(InetSocketAddress remote) {
                  return false;
                }

                @Override
                public boolean takesListen(InetSocketAddress local) {
                  return false;
                }
              });
    };
  }

  static SelectorProvider provider(String profile) {
    return ProverbChannels.newProvider(StreamProfile.of(PROVERB, profile));
  }
}
