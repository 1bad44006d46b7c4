package io.proverb.iwarp;

import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.Route;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The connecting end: opens the TCP connection, sends the MPA request and reads the reply. */
final class Initiator extends Endpoint implements Route {
  private final MpaFrame.Decoder decoder = new MpaFrame.Decoder(MpaFrame.Kind.REPLY);
  private InetSocketAddress local;
  private @Nullable Wire wire;

  Initiator(IwarpDriver driver, Options options, InetAddress source, InetSocketAddress remote) {
    super(driver, options, remote);
    local = new InetSocketAddress(source, 0);
  }

  @Override
  public InetSocketAddress localAddress() {
    return local;
  }

  @Override
  public void connect(ConnectParameters own) throws VerbsException {
    checkReady(own);
    if (wire != null) {
      throw new IllegalStateException("the connection was already asked for");
    }
    Wire opened;
    try {
      opened =
          new Wire(
              driver.reactor,
              driver.reactor.selectorProvider().openSocketChannel(Wire.familyOf(remoteAddress())));
    } catch (IOException e) {
      throw IwarpDriver.noSocket(e);
    }
    wire = opened;
    try {
      if (opened.channel.connect(remoteAddress())) {
        sendRequest(opened, own);
      } else {
        opened.handOver(SelectionKey.OP_CONNECT, _ -> onConnectable(opened, own));
      }
    } catch (IOException e) {
      onConnectFailed(e);
    }
  }

  private void onConnectable(Wire opened, ConnectParameters own) {
    try {
      if (opened.channel.finishConnect()) {
        sendRequest(opened, own);
      }
    } catch (IOException e) {
      onConnectFailed(e);
    }
  }

  private void onConnectFailed(IOException cause) {
    String detail = String.valueOf(cause.getMessage());
    Reason reason = Reason.UNREACHABLE;
    if (cause instanceof ConnectException) {
      reason = detail.contains("timed out") ? Reason.TIMED_OUT : Reason.REFUSED;
    }
    fail(reason, "cannot connect to %s: %s; check that a server listens on that TCP port", detail);
  }

  private void sendRequest(Wire opened, ConnectParameters own) throws IOException {
    local = (InetSocketAddress) opened.channel.getLocalAddress();
    opened.send(Agreement.request(own, options));
    opened.handOver(SelectionKey.OP_READ, _ -> onReadable(opened, own));
  }

  private void onReadable(Wire opened, ConnectParameters own) {
    try {
      MpaFrame reply = opened.receive(decoder);
      if (reply != null) {
        onReply(opened, own, reply);
      }
    } catch (ProtocolException e) {
      fail(Reason.PEER_VIOLATION, "%s does not speak iWARP: %s; check the port", e.getMessage());
    } catch (IOException e) {
      fail(
          Reason.REFUSED,
          "%s did not answer the MPA request (%s); check that it is an iWARP port"
              + (options.revision() == 2 ? ", or try " + Options.REVISION + "=1" : ""),
          e.getMessage());
    }
  }

  private void onReply(Wire opened, ConnectParameters own, MpaFrame reply) {
    if (reply.has(MpaFrame.REJECTED)) {
      fail(Reason.REFUSED, "%s refused the connection%s", reasonIn(reply));
      return;
    }
    wire = null;
    try {
      Agreement agreed = Agreement.ofInitiator(reply, own, options);
      queuePair().announce(reply.parameters());
      queuePair().start(opened, agreed);
    } catch (Fault fault) {
      boolean crc = options.crc() || reply.has(MpaFrame.CRC);
      TerminateCode code = Objects.requireNonNull(fault.code());
      Linger.start(driver, opened, Terminate.encode(code, ByteBuffer.allocate(0), crc));
      queuePair().fail(fault.toException(peer()));
    }
  }

  /** A rejection's private data, if it is text that is safe to show. */
  private static String reasonIn(MpaFrame reply) {
    String text = StandardCharsets.UTF_8.decode(reply.privateData().duplicate()).toString();
    boolean binary = text.chars().anyMatch(c -> Character.isISOControl(c) || c == 0xFFFD);
    return binary || text.isBlank() ? "" : ": " + text;
  }

  @SuppressWarnings("AnnotateFormatMethod") // The arguments are fixed, not the caller's.
  private void fail(Reason reason, String template, @Nullable String detail) {
    queuePair().fail(new VerbsException(reason, template.formatted(peer(), detail)));
  }

  @Override
  void abandonHandshake() {
    if (wire != null) {
      wire.close();
      wire = null;
    }
  }
}
