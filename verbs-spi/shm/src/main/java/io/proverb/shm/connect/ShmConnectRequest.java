package io.proverb.shm.connect;

import io.proverb.linux.Syscall;
import io.proverb.shm.control.ControlMessage;
import io.proverb.shm.control.ControlSocket;
import io.proverb.shm.control.DriverContext;
import io.proverb.shm.queue.PeerChannel;
import io.proverb.shm.queue.ShmDevice;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.ConnectRequest;
import io.proverb.verbs.Driver;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.util.function.Consumer;

/** The listening end of a managed connection. */
public final class ShmConnectRequest extends ShmConnection implements ConnectRequest {
  private final ControlMessage.Connect request;

  public ShmConnectRequest(ShmDevice device, ControlSocket line, ControlMessage.Connect request) {
    super(device, line, request.to(), request.from());
    this.request = request;
  }

  @Override
  public ConnectParameters offer() {
    return request.end().parameters();
  }

  @Override
  public void accept(ConnectParameters parameters) throws VerbsException {
    ControlMessage.End end = state(parameters);
    if (!line.isOpen() || !queuePair().isNew()) {
      queuePair().end(gaveUp());
      return;
    }
    line.listen(this);
    open(parameters, request.end());
    line.send(new ControlMessage.Accept(end));
  }

  @Override
  public void reject(String reason) {
    if (!hasStated()) {
      line.reject(reason);
    }
    close();
  }

  @Override
  public boolean moveTo(Driver target, Consumer<ConnectRequest> onMoved) {
    checkOpen();
    if (hasQueuePair()
        || !line.isOpen()
        || !(target.devices().stream().findFirst().orElse(null) instanceof ShmDevice other)) {
      return false;
    }
    DriverContext there = other.context();
    if (there.isClosed()
        || !there.namespace().directory().equals(device.context().namespace().directory())) {
      return false;
    }
    int socket = line.detach();
    close();
    there
        .reactor()
        .execute(
            () -> {
              if (there.isClosed()) {
                Syscall.close(socket);
              } else {
                ControlSocket moved = new ControlSocket(there, socket);
                onMoved.accept(new ShmConnectRequest(other, moved, request));
              }
            });
    return true;
  }

  @Override
  public void onMessage(ControlMessage message, int[] descriptors) throws VerbsException {
    if (message instanceof ControlMessage.Reject reject) {
      throw new VerbsException(Reason.DISCONNECTED, "the peer gave up: " + reject.reason());
    }
    throw ControlSocket.unexpected(message);
  }

  @Override
  public void onChannelUp(PeerChannel channel) {
    line.close();
    queuePair().reportEstablished(offer());
  }

  @Override
  public void onEnded(VerbsException cause) {
    if (hasStated()) {
      // The peer may have got ready, sent and closed, all before this end looked.
      device.channels().drain(request.end().driver());
      if (queuePair().channel() == null) {
        queuePair().end(cause);
      }
    }
  }

  private static VerbsException gaveUp() {
    return new VerbsException(Reason.DISCONNECTED, "the peer gave up before it was accepted");
  }
}
