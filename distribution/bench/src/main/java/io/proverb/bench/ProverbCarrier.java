package io.proverb.bench;

import io.proverb.ByteStream;
import io.proverb.Connection;
import io.proverb.EventLoop;
import io.proverb.Listener;
import io.proverb.MessageConnection;
import io.proverb.Proverb;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Proverb through its public API, with default settings. Any other path than the named is an error.
 */
final class ProverbCarrier implements Carrier {
  private final Proverb proverb = Proverb.open();
  private final String scheme;
  private final String provider;
  private final String settings;
  private @Nullable Listener<Connection> listener;

  ProverbCarrier(String scheme, String provider, String settings) {
    this.settings = settings;
    this.scheme = scheme;
    this.provider = provider;
  }

  private String uri(int port) {
    return scheme + "://127.0.0.1:" + port + "?provider=" + provider + settings;
  }

  @Override
  public String listen() throws IOException {
    listener = proverb.listen(uri(0));
    return uri(listener.address().getPort());
  }

  @Override
  public Link accept() throws IOException {
    return link(Objects.requireNonNull(listener).accept());
  }

  @Override
  public Link connect(String address) throws IOException {
    return link(
        scheme.equals("smc-r") ? proverb.connectStream(address) : proverb.connectMessages(address));
  }

  private Link link(Connection connection) throws IOException {
    if (!connection.path().provider().equals(provider)) {
      throw new IOException("expected " + provider + ", but the path is " + connection.path());
    }
    return switch (connection) {
      case ByteStream stream -> new StreamLink(stream);
      case MessageConnection messages -> new MessageLink(messages);
    };
  }

  EventLoop newEventLoop() {
    return proverb.newEventLoop();
  }

  @Override
  public void close() {
    proverb.close();
  }

  /** A link that an event loop can serve. */
  interface LoopLink extends Link {
    Connection connection();

    /** As {@link #receive}, but returns 0 in place of waiting. */
    int tryReceive(ByteBuffer target) throws IOException;
  }

  private record StreamLink(ByteStream connection) implements LoopLink {
    @Override
    public int tryReceive(ByteBuffer target) throws IOException {
      return connection.tryRead(target);
    }

    @Override
    public void send(ByteBuffer source) throws IOException {
      connection.write(source);
    }

    @Override
    public int receive(ByteBuffer target) throws IOException {
      return connection.read(target);
    }

    @Override
    public void close() {
      connection.close();
    }
  }

  record MessageLink(MessageConnection connection) implements LoopLink {
    @Override
    public int tryReceive(ByteBuffer target) throws IOException {
      return connection.tryReceive(target);
    }

    @Override
    public void send(ByteBuffer source) throws IOException {
      connection.send(source);
    }

    @Override
    public int receive(ByteBuffer target) throws IOException {
      return connection.receive(target);
    }

    @Override
    public void close() {
      connection.close();
    }
  }
}
