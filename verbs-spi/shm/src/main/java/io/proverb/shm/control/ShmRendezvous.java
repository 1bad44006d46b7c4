package io.proverb.shm.control;

import io.proverb.verbs.Acceptor;
import io.proverb.verbs.Rendezvous;
import io.proverb.verbs.VerbsException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Rendezvous lines, each a control socket of its own. */
public final class ShmRendezvous implements Rendezvous {
  private static final Logger LOG = LoggerFactory.getLogger(ShmRendezvous.class);

  private final DriverContext context;

  public ShmRendezvous(DriverContext context) {
    this.context = context;
  }

  @Override
  public Acceptor publish(
      String service, InetSocketAddress address, Function<Line, LineHandler> onCall)
      throws VerbsException {
    context.checkOpen();
    AddressBook.Entry entry = AddressBook.ofService(context.namespace(), service).claim(address);
    return ControlListener.onCall(context, entry.claim(), control -> answer(control, onCall))
        .asAcceptor(entry.address());
  }

  private static void answer(ControlSocket control, Function<Line, LineHandler> onCall) {
    SocketLine line = new SocketLine(control);
    try {
      control.listen(line);
      line.handler = onCall.apply(line);
    } catch (VerbsException e) {
      LOG.debug("cannot answer a local call: {}", e.getMessage());
    } finally {
      if (line.handler == null) {
        control.close();
      }
    }
    control.read();
  }

  @Override
  public Line call(String service, InetSocketAddress address, LineHandler handler)
      throws VerbsException {
    context.checkOpen();
    int socket = AddressBook.ofService(context.namespace(), service).dial(address);
    SocketLine line = new SocketLine(ControlSocket.dialled(context, socket));
    line.handler = handler;
    line.control.listen(line);
    return line;
  }

  private static final class SocketLine implements Line, ControlSocket.Handler {
    private final ControlSocket control;
    private @Nullable LineHandler handler;

    SocketLine(ControlSocket control) {
      this.control = control;
    }

    @Override
    public void send(byte[] message) {
      if (message.length > MAX_MESSAGE) {
        throw new IllegalArgumentException(
            "a rendezvous message has at most " + MAX_MESSAGE + " bytes, not " + message.length);
      }
      control.send(new ControlMessage.Note(ByteBuffer.wrap(message)));
    }

    @Override
    public void onMessage(ControlMessage message, int[] descriptors) throws VerbsException {
      if (!(message instanceof ControlMessage.Note note)) {
        throw ControlSocket.unexpected(message);
      }
      byte[] bytes = new byte[note.bytes().remaining()];
      note.bytes().get(bytes);
      Objects.requireNonNull(handler).onMessage(bytes);
    }

    @Override
    public void onEnded(VerbsException cause) {
      Objects.requireNonNull(handler).onEnded();
    }

    @Override
    public void close() {
      control.close();
    }
  }
}
