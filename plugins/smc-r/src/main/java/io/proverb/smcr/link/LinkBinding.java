package io.proverb.smcr.link;

import io.proverb.plugin.Task;
import io.proverb.smcr.wire.LinkToken;
import io.proverb.smcr.wire.Llc;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.ConnectRequest;
import io.proverb.verbs.Retries;
import io.proverb.verbs.Route;
import io.proverb.verbs.VerbsException;

/**
 * Connects a managed link, and ties it to its handshake. Not every provider carries private data,
 * so the client's first message has the token. It also lets an iWARP server start to send.
 */
public final class LinkBinding {
  /** SMC-R never reads, but an iWARP adapter's ready-to-receive message may be a read. */
  private static final int READ_DEPTH = 1;

  private final Link link;
  private final LinkToken token;
  private final Task onBound;
  private boolean bound;

  LinkBinding(Link link, LinkToken token, Task onBound) {
    this.link = link;
    this.token = token;
    this.onBound = onBound;
  }

  public Link link() {
    return link;
  }

  /** Whether the client has sent the token or, at the server, whether it has come. */
  public boolean isBound() {
    return bound;
  }

  void start(Retries retries) throws VerbsException {
    var parameters = new ConnectParameters(READ_DEPTH, READ_DEPTH, retries);
    switch (link.port.connection()) {
      case Route route -> route.connect(parameters);
      case ConnectRequest request -> request.accept(parameters);
      case null, default -> throw new IllegalStateException("the link is not a managed one");
    }
  }

  void onEstablished() {
    if (link.port.connection() instanceof Route) {
      link.send(token.message());
      finish();
    }
  }

  void onToken(Llc.TestLink message) {
    if (!bound && message.equals(token.message())) {
      finish();
    } else {
      link.fail("its first message was not the token of this handshake");
    }
  }

  private void finish() {
    bound = true;
    onBound.request();
  }
}
