package io.proverb.shm.connect;

import io.proverb.shm.control.AddressBook;
import io.proverb.shm.control.ControlMessage;
import io.proverb.shm.control.ControlSocket;
import io.proverb.shm.queue.PeerChannel;
import io.proverb.shm.queue.ShmDevice;
import io.proverb.shm.ring.Ring;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.Route;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.net.InetSocketAddress;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The connecting end of a managed connection. Its line already leads to the listener. */
public final class ShmRoute extends ShmConnection implements Route {
  private @Nullable ConnectParameters own;
  private ControlMessage.@Nullable End peer;

  public ShmRoute(
      ShmDevice device, ControlSocket line, InetSocketAddress local, InetSocketAddress remote) {
    super(device, line, local, remote);
  }

  @Override
  public void connect(ConnectParameters parameters) throws VerbsException {
    ControlMessage.End end = state(parameters);
    own = parameters;
    line.send(new ControlMessage.Connect(end, localAddress(), remoteAddress()));
    line.listen(this);
  }

  @Override
  public void onMessage(ControlMessage message, int[] descriptors) throws VerbsException {
    if (message instanceof ControlMessage.Reject reject) {
      line.close();
      queuePair().end(refusal(reject.reason()));
    } else if (message instanceof ControlMessage.Accept accept && peer == null) {
      PeerChannel channel = device.channels().reach(accept.end().driver());
      peer = accept.end();
      open(Objects.requireNonNull(own), accept.end());
      queuePair().use(channel);
    } else {
      throw ControlSocket.unexpected(message);
    }
  }

  @Override
  public void onChannelUp(PeerChannel channel) {
    ControlMessage.End accepted = Objects.requireNonNull(peer);
    channel.tell(Ring.READY, accepted.queuePair(), queuePair().number(), 0);
    queuePair().reportEstablished(accepted.parameters());
  }

  @Override
  public void onEnded(VerbsException cause) {
    if (cause.reason() != Reason.DISCONNECTED) {
      queuePair().end(cause);
    } else if (peer == null) {
      queuePair().end(refusal("the listener closed the request or went away"));
    }
  }

  private VerbsException refusal(String reason) {
    return new VerbsException(
        Reason.REFUSED, AddressBook.text(remoteAddress()) + " refused the connection: " + reason);
  }
}
