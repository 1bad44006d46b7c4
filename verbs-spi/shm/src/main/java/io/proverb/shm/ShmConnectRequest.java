package io.proverb.shm;

import io.proverb.linux.Syscall;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.ConnectRequest;
import io.proverb.verbs.Driver;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.util.function.Consumer;

/** The listening end of a managed connection. */
final class ShmConnectRequest extends Handshake implements ConnectRequest {
  private final ControlMessage.Connect request;

  ShmConnectRequest(ShmDevice device, ControlLine line, ControlMessage.Connect request) {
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
    if (hasQueuePair() || !line.isOpen() || !(target instanceof ShmDriver driver)) {
      return false;
    }
    Context there = driver.device().context();
    if (there.isClosed()
        || !there.place().directory().equals(device.context().place().directory())) {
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
                ControlLine moved = new ControlLine(there, socket);
                onMoved.accept(new ShmConnectRequest(driver.device(), moved, request));
              }
            });
    return true;
  }

  @Override
  public void onMessage(ControlMessage message, int[] descriptors) throws VerbsException {
    if (message instanceof ControlMessage.Reject reject) {
      throw new VerbsException(Reason.DISCONNECTED, "the peer gave up: " + reject.reason());
    }
    throw ControlLine.unexpected(message);
  }

  @Override
  void onWireUp(Wire wire) {
    line.close();
    queuePair().reportEstablished(offer());
  }

  @Override
  public void onEnded(VerbsException cause) {
    if (hasStated()) {
      // The peer may have got ready, sent and closed, all before this end looked.
      device.wires().drain(request.end().driver());
      if (queuePair().wire() == null) {
        queuePair().end(cause);
      }
    }
  }

  private static VerbsException gaveUp() {
    return new VerbsException(Reason.DISCONNECTED, "the peer gave up before it was accepted");
  }
}
