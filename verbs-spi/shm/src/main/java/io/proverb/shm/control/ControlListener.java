package io.proverb.shm.control;

import io.proverb.linux.DescriptorWatcher;
import io.proverb.linux.Errno;
import io.proverb.linux.Syscall;
import io.proverb.verbs.Acceptor;
import io.proverb.verbs.Timer;
import io.proverb.verbs.VerbsException;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A listening control socket in a reactor. It lets in only processes of this user. */
public final class ControlListener implements Resource {
  private static final Logger LOG = LoggerFactory.getLogger(ControlListener.class);
  private static final int BATCH = 32;
  private static final long PAUSE_NS = 50_000_000;
  private static final long CHECK_NS = 1_000_000_000;
  private static final long GREETING_NS = 60_000_000_000L;

  /** Takes a line whose caller has spoken. */
  public interface Greeter {
    void onGreeting(ControlSocket line, ControlMessage message, int[] descriptors)
        throws VerbsException;
  }

  private final DriverContext context;
  private final Timer pause;
  private final Timer check;
  private final Set<Silent> silent = new HashSet<>();
  private final Consumer<ControlSocket> onCall;
  private Claim claim;
  private DescriptorWatcher.Watch watch;
  private boolean lost;
  private boolean closed;

  private ControlListener(
      DriverContext context, Claim claim, Function<ControlListener, Consumer<ControlSocket>> onCall)
      throws VerbsException {
    this.context = context;
    this.claim = claim;
    try {
      watch = context.watch(claim.socket(), this::accept);
    } catch (VerbsException e) {
      claim.close();
      throw e;
    }
    pause = context.reactor().timer(() -> watch.resume());
    check = context.reactor().timer(this::check);
    if (context.namespace().directory().isPresent()) {
      check.schedule(CHECK_NS);
    }
    this.onCall = onCall.apply(this);
    context.own(this);
  }

  /** Hands over each line as soon as it is opened. */
  static ControlListener onCall(DriverContext context, Claim claim, Consumer<ControlSocket> onCall)
      throws VerbsException {
    return new ControlListener(context, claim, _ -> onCall);
  }

  /** Hands over each line with its first message, and hangs up on callers that stay silent. */
  public static ControlListener onGreeting(DriverContext context, Claim claim, Greeter greeter)
      throws VerbsException {
    return new ControlListener(
        context, claim, listener -> line -> listener.new Silent(line, greeter).await());
  }

  public Acceptor asAcceptor(InetSocketAddress address) {
    return new Acceptor() {
      @Override
      public InetSocketAddress address() {
        return address;
      }

      @Override
      public void close() {
        ControlListener.this.close();
      }
    };
  }

  /** Publishes the name again if its file or directory has gone, as cleaners of /tmp see to. */
  private void check() {
    check.schedule(CHECK_NS);
    if (!claim.isLost()) {
      return;
    }
    accept();
    try {
      if (!closed) {
        publishAgain();
        LOG.info("published {} again {}", claim.name(), context.namespace().describe());
        lost = false;
      }
    } catch (VerbsException e) {
      if (!lost) {
        LOG.warn("local processes cannot find {} any more: {}", claim.name(), e.getMessage());
      }
      lost = true;
    }
  }

  private void publishAgain() throws VerbsException {
    claim.removeFiles();
    Claim fresh = context.namespace().claim(claim.name());
    if (fresh == null) {
      throw new VerbsException(
          VerbsException.Reason.ADDRESS_IN_USE,
          "its file was removed, and another listener took the name");
    }
    DescriptorWatcher.Watch replaced = watch;
    try {
      context.namespace().alias(fresh, claim.aliases());
      watch = context.watch(fresh.socket(), this::accept);
    } catch (VerbsException e) {
      fresh.close();
      throw e;
    }
    replaced.cancel();
    claim.close();
    claim = fresh;
  }

  private void accept() {
    int socket = 0;
    for (int i = 0; i < BATCH && !closed && socket >= 0; i++) {
      socket = UnixSocket.accept(claim.socket());
      if (socket >= 0 && SocketNamespace.isOwnUser(socket)) {
        onCall.accept(new ControlSocket(context, socket));
      } else if (socket >= 0) {
        LOG.debug("refused a call from user {}", UnixSocket.peer(socket).uid());
        Syscall.close(socket);
      }
    }
    if (socket < 0 && socket != -Errno.EAGAIN) {
      LOG.debug("{}", Errno.failure("accept a local call", socket).getMessage());
      watch.pause();
      pause.schedule(PAUSE_NS);
    }
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      context.disown(this);
      pause.cancel();
      check.cancel();
      watch.cancel();
      claim.close();
      List.copyOf(silent).forEach(Silent::hangUp);
    }
  }

  /** A caller that has not spoken yet. */
  private final class Silent implements ControlSocket.Handler {
    private final ControlSocket line;
    private final Greeter greeter;
    private final Timer deadline = context.reactor().timer(this::hangUp);

    Silent(ControlSocket line, Greeter greeter) {
      this.line = line;
      this.greeter = greeter;
    }

    void await() {
      try {
        line.listen(this);
      } catch (VerbsException e) {
        onEnded(e);
        return;
      }
      silent.add(this);
      deadline.schedule(GREETING_NS);
      line.read();
    }

    @Override
    public void onMessage(ControlMessage message, int[] descriptors) throws VerbsException {
      forget();
      greeter.onGreeting(line, message, descriptors);
    }

    @Override
    public void onEnded(VerbsException cause) {
      LOG.debug("a local call ended early: {}", cause.getMessage());
      forget();
    }

    void hangUp() {
      forget();
      line.close();
    }

    private void forget() {
      silent.remove(this);
      deadline.cancel();
    }
  }
}
