package io.proverb.smbdirect;

import io.proverb.plugin.Domain;
import io.proverb.plugin.Endpoint;
import io.proverb.plugin.QueueHandler;
import io.proverb.plugin.WorkQueue;
import io.proverb.settings.Units;
import io.proverb.verbs.Access;
import io.proverb.verbs.Completion;
import io.proverb.verbs.CompletionStatus;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.ConnectRequest;
import io.proverb.verbs.ConnectionId;
import io.proverb.verbs.LinkType;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.ReceiveRequest;
import io.proverb.verbs.Route;
import io.proverb.verbs.SendRequest;
import io.proverb.verbs.Timer;
import io.proverb.verbs.VerbsException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.ConnectException;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Connects or accepts, negotiates, and from then on passes the queue's events to a {@link Link}.
 */
final class Handshake implements QueueHandler {
  private static final Duration LISTENER_PATIENCE = Duration.ofSeconds(5);
  private static final int RECEIVE_BYTES = 2048;
  private static final int SEND_TAG = WorkQueue.MAX_TAG;
  private static final int RECEIVE_TAG = WorkQueue.MAX_TAG - 1;
  private static final int NOTHING = -1;

  private final Endpoint endpoint;
  private final boolean connector;
  private final ConnectParameters stated;
  private final Domain domain;
  private final Options options;
  private final MemoryRegion region;
  private final WorkQueue queue;
  private final Timer deadline;
  private final @Nullable SharedRemainder remainder;
  private SharedRemainder.@Nullable Offer peerRemainder;
  private boolean established;
  private int readDepth;
  private int receivedLength = NOTHING;
  private @Nullable IOException refusal;
  private @Nullable Link link;

  private Handshake(
      Endpoint endpoint, ConnectionId connection, boolean connector, ConnectParameters stated)
      throws VerbsException {
    this.endpoint = endpoint;
    this.connector = connector;

    domain = endpoint.scope().openDomain(connection.device());
    options = Options.of(endpoint, domain, connector);
    remainder = SharedRemainder.reserve(endpoint, domain, options.fragmentedSize());
    this.stated = remainder == null ? stated : remainder.addOffer(stated);
    region = domain.allocate(RECEIVE_BYTES + NegotiateResponse.BYTES, Access.LOCAL);
    deadline = endpoint.scope().timer(this::onDeadline);
    queue = domain.createQueue(connection, Buffers.queueFor(options, connection.device()), this);
    queue.post(
        new ReceiveRequest().receive(queue.requestId(RECEIVE_TAG)).add(region, 0, RECEIVE_BYTES));
  }

  static void connect(Endpoint endpoint, Route route) throws IOException {
    var handshake = new Handshake(endpoint, route, true, ReadDepths.offer(route.device()));
    route.connect(handshake.stated);
  }

  static void accept(Endpoint endpoint, ConnectRequest request) throws IOException {
    ConnectParameters answer = ReadDepths.answer(request.device(), request.offer());
    var handshake = new Handshake(endpoint, request, false, answer);
    request.accept(handshake.stated);
  }

  @Override
  public void onEstablished(ConnectParameters peer) {
    established = true;
    if (SharedRemainder.suits(domain.device())) {
      peerRemainder = SharedRemainder.Offer.of(peer.privateData());
    }
    if (connector) {
      readDepth = ReadDepths.outbound(stated, peer);
      options.request().encode(outgoing());
      send(NegotiateRequest.BYTES);
    } else {
      readDepth = stated.initiatorDepth();
      // A local client may be paused, and has until connect-timeout.
      if (domain.device().linkType() != LinkType.MEMORY) {
        deadline.schedule(LISTENER_PATIENCE.toNanos());
      }
    }
    negotiateIfReady();
  }

  @Override
  public void onCompletion(int tag, Completion completion) {
    if (link != null) {
      if (tag != SEND_TAG) {
        link.onCompletion(tag, completion);
      } else if (!completion.succeeded()) {
        link.onFailed(completion.status());
      }
    } else if (refusal != null) {
      endpoint.fail(refusal);
    } else if (completion.succeeded()) {
      if (tag == RECEIVE_TAG) {
        receivedLength = completion.length();
        negotiateIfReady();
      }
    } else if (completion.status() != CompletionStatus.FLUSHED) {
      // A flush has no cause of its own: that comes with onEnded.
      endpoint.fail(
          new ConnectException(
              "SMB Direct negotiation failed: " + completion.status().description()));
    }
  }

  @Override
  public void onEnded(VerbsException cause) {
    if (link != null) {
      link.onEnded(cause);
    } else if (refusal != null) {
      endpoint.fail(refusal);
    } else if (established) {
      String message = "the connection ended during SMB Direct negotiation: " + cause.getMessage();
      endpoint.fail(new VerbsException(cause.reason(), message, cause));
    } else {
      endpoint.fail(cause);
    }
  }

  private void onDeadline() {
    endpoint.fail(
        refusal != null
            ? refusal
            : new SocketTimeoutException(
                "the peer sent no SMB Direct negotiate request within "
                    + Units.formatDuration(LISTENER_PATIENCE)));
  }

  /** Some adapters deliver the first message before they report the connection. */
  private void negotiateIfReady() {
    if (!established || receivedLength == NOTHING) {
      return;
    }
    MemorySegment message = region.memory().asSlice(0, receivedLength);
    try {
      if (connector) {
        NegotiateResponse response = NegotiateResponse.decode(message);
        response.check(options.receiveSize());
        establish(open(Terms.of(options, response)));
      } else {
        answer(NegotiateRequest.decode(message));
      }
    } catch (IOException e) {
      endpoint.fail(e);
    }
  }

  private void answer(NegotiateRequest request) throws ProtocolException {
    if (!request.offersOurVersion()) {
      refuse(
          NegotiateResponse.STATUS_NOT_SUPPORTED,
          new ProtocolException(
              "the peer speaks SMB Direct 0x%04x to 0x%04x, and this end only 0x0100"
                  .formatted(request.minVersion(), request.maxVersion())));
      return;
    }
    request.check();
    Terms terms = Terms.of(options, request);
    try {
      Link opened = open(terms);
      respond(terms.response(opened.grantInResponse()));
      establish(opened);
    } catch (VerbsException e) {
      refuse(NegotiateResponse.STATUS_INSUFFICIENT_RESOURCES, e);
    }
  }

  private Link open(Terms terms) throws VerbsException {
    MemorySegment scratch = region.memory().asSlice(0, RECEIVE_BYTES);
    return new Link(
        endpoint,
        new Link.Setup(domain, queue, terms, readDepth, scratch, remainder, peerRemainder));
  }

  private void establish(Link opened) {
    deadline.cancel();
    link = opened;
    endpoint.establish(opened, domain.device(), "1.0", opened.negotiated());
    opened.start();
  }

  /** The endpoint fails only once the response has left. */
  private void refuse(int status, IOException cause) {
    refusal = cause;
    respond(NegotiateResponse.failure(status));
  }

  private void respond(NegotiateResponse response) {
    response.encode(outgoing());
    send(NegotiateResponse.BYTES);
  }

  private MemorySegment outgoing() {
    return region.memory().asSlice(RECEIVE_BYTES);
  }

  private void send(int length) {
    long id = queue.requestId(SEND_TAG);
    queue.post(new SendRequest().send(id).add(region, RECEIVE_BYTES, length).signalled());
  }
}
