package io.proverb.smcr.handshake;

import io.proverb.plugin.ConnectionManager;
import io.proverb.plugin.Scope;
import io.proverb.plugin.Task;
import io.proverb.settings.Units;
import io.proverb.smcr.group.LinkGroup;
import io.proverb.smcr.link.Link;
import io.proverb.smcr.link.LinkBinding;
import io.proverb.smcr.link.LocalPort;
import io.proverb.smcr.wire.DeclineReason;
import io.proverb.smcr.wire.LinkToken;
import io.proverb.verbs.Acceptor;
import io.proverb.verbs.ConnectionId;
import io.proverb.verbs.Timer;
import io.proverb.verbs.VerbsException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Gets a new group its link through the connection manager, in either role.
 *
 * <pre>
 * client                                  server
 * Proposal, offering managed links  -&gt;
 *                                   &lt;-    Invitation: a port and a token
 * connects there, sends the token
 * Joined, or Decline                -&gt;
 *                                   &lt;-    Accept once it has the token, or Decline
 * </pre>
 *
 * <p>A failure is only noted here. The handshake declines for it when its turn has come.
 */
final class ManagedSetup {
  final LinkGroup group;
  final LinkToken token;
  private final Task wake;
  private final Timer deadline;
  private @Nullable Acceptor acceptor;
  private @Nullable LinkBinding binding;
  private boolean overdue;

  ManagedSetup(Scope scope, LinkGroup group, LinkToken token, Task wake) {
    this.group = group;
    this.token = token;
    this.wake = wake;
    deadline = scope.timer(this::onOverdue);
    group.whenStarted(wake);
  }

  /** The server's part. Returns the port. */
  int listen(ConnectionManager manager) throws DeclineException {
    try {
      acceptor = manager.listen(this::use);
      return acceptor.address().getPort();
    } catch (VerbsException failure) {
      throw new DeclineException(DeclineReason.NO_DEVICE, String.valueOf(failure.getMessage()));
    }
  }

  /** The client's part. */
  void connect(ConnectionManager manager, int port) {
    startDeadline();
    manager.resolve(port, this::use, this::fail);
  }

  void startDeadline() {
    deadline.schedule(group.options().linkTimeoutNs);
  }

  /** Only the first caller is heard, so a stranger can spoil the attempt but never join it. */
  private void use(ConnectionId connection) {
    if (acceptor != null) {
      acceptor.close();
    }
    if (binding != null || !group.isStarting()) {
      connection.close();
      return;
    }
    try {
      binding = group.openFirstLink(LocalPort.of(connection)).bind(token, wake);
    } catch (VerbsException failure) {
      fail(failure);
    } finally {
      if (group.links().isEmpty()) {
        connection.close();
      }
    }
  }

  private void fail(VerbsException cause) {
    group.end(String.valueOf(cause.getMessage()));
  }

  boolean isOverdue() {
    return overdue;
  }

  private void onOverdue() {
    overdue = true;
    group.end(
        "the connection manager made no link within "
            + Units.formatDuration(Duration.ofNanos(group.options().linkTimeoutNs))
            + " (link-timeout); check for a firewall");
  }

  /** The link once it is tied to this handshake, and until then null. */
  @Nullable Link link() throws DeclineException {
    if (!group.isStarting()) {
      throw new DeclineException(DeclineReason.NO_ROUTE, group.endCause());
    }
    if (binding == null || !binding.isBound() || !binding.link().isConnecting()) {
      return null;
    }
    deadline.cancel();
    return binding.link();
  }
}
