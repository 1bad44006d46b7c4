package io.proverb.shm.control;

import io.proverb.linux.DescriptorWatcher;
import io.proverb.linux.Errno;
import io.proverb.linux.Syscall;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A connected control socket in a reactor. */
public final class ControlSocket implements Resource {
  private static final int SHUT_RDWR = 2;
  private static final int BATCH = 16;

  /** Hears from a line. */
  public interface Handler {
    /**
     * A message came. Its descriptors are closed afterwards, except those replaced by -1.
     *
     * @throws VerbsException to end the line with that cause
     */
    void onMessage(ControlMessage message, int[] descriptors) throws VerbsException;

    /** The line has ended and is closed. The cause is {@code DISCONNECTED} for a hang-up. */
    void onEnded(VerbsException cause);
  }

  private final DriverContext context;
  private final boolean dialled;
  private int socket;
  private @Nullable Handler handler;
  private DescriptorWatcher.@Nullable Watch watch;

  /** Takes over a socket. Messages wait in it until there is a handler. */
  public ControlSocket(DriverContext context, int socket) {
    this(context, socket, false);
  }

  private ControlSocket(DriverContext context, int socket, boolean dialled) {
    this.dialled = dialled;
    this.context = context;
    this.socket = socket;
    context.own(this);
  }

  /** Takes over a socket that this end has connected. */
  public static ControlSocket dialled(DriverContext context, int socket) {
    return new ControlSocket(context, socket, true);
  }

  public static VerbsException unexpected(ControlMessage message) {
    return new VerbsException(
        Reason.PEER_VIOLATION,
        "the peer sent an unexpected control message: " + message.getClass().getSimpleName());
  }

  /** Sets or replaces the handler. Closes the line if it cannot be watched. */
  public void listen(Handler handler) throws VerbsException {
    this.handler = handler;
    if (watch == null && socket >= 0) {
      try {
        watch =
            dialled ? context.watchDialled(socket, this::read) : context.watch(socket, this::read);
      } catch (VerbsException e) {
        close();
        throw e;
      }
    }
  }

  /** Sends a message. If that fails, the handler hears of the end after what has already come. */
  public void send(ControlMessage message, int... descriptors) {
    if (socket >= 0 && UnixSocket.send(socket, message.encode(), descriptors) < 0) {
      Syscall.SHUTDOWN.call(socket, SHUT_RDWR);
    }
  }

  /** Tells the peer why, and hangs up. */
  public void reject(@Nullable String reason) {
    send(new ControlMessage.Reject(String.valueOf(reason)));
    close();
  }

  /** Delivers what has come. Only for the reactor's own tasks, as it runs callbacks. */
  public void read() {
    for (int i = 0; i < BATCH && socket >= 0; i++) {
      UnixSocket.Packet packet = UnixSocket.receive(socket);
      if (packet == null) {
        break;
      }
      deliver(packet, Objects.requireNonNull(handler));
    }
  }

  private void deliver(UnixSocket.Packet packet, Handler to) {
    try {
      if (packet.bytes().length == 0) {
        close();
        to.onEnded(new VerbsException(Reason.DISCONNECTED, "the peer hung up or died"));
      } else if (packet.lostDescriptors()) {
        throw Errno.failure("take the peer's shared memory", -Errno.EMFILE);
      } else {
        to.onMessage(ControlMessage.decode(packet.bytes()), packet.descriptors());
      }
    } catch (VerbsException e) {
      reject(e.getMessage());
      to.onEnded(e);
    } finally {
      Syscall.close(packet.descriptors());
    }
  }

  public boolean isOpen() {
    return socket >= 0;
  }

  /** Gives up the socket without closing it. */
  public int detach() {
    if (watch != null) {
      watch.cancel();
    }
    context.disown(this);
    int detached = socket;
    socket = -1;
    return detached;
  }

  @Override
  public void close() {
    Syscall.close(detach());
  }
}
