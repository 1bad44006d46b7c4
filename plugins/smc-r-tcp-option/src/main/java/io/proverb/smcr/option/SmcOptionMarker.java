package io.proverb.smcr.option;

import io.proverb.plugin.TcpMarker;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.channels.NetworkChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.SelectorProvider;
import java.util.Optional;
import jdk.net.ExtendedSocketOptions;
import org.osgi.service.component.annotations.Component;

/** Marks the sockets of {@code smc-r} connections with the option by which SMC peers meet. */
@Component(service = TcpMarker.class)
public final class SmcOptionMarker implements TcpMarker {
  /** Makes a marker. Nothing is loaded into the kernel until a socket is opened. */
  public SmcOptionMarker() {}

  @Override
  public String scheme() {
    return "smc-r";
  }

  @Override
  public Optional<String> problem() {
    return Host.current().problem().or(Attachment::failure);
  }

  @Override
  public SocketChannel openClient(StandardProtocolFamily family) throws IOException {
    return openClient(family, SelectorProvider.provider());
  }

  @Override
  public SocketChannel openClient(StandardProtocolFamily family, SelectorProvider channels)
      throws IOException {
    return open(() -> channels.openSocketChannel(family));
  }

  @Override
  public ServerSocketChannel openServer() throws IOException {
    return openServer(SelectorProvider.provider());
  }

  @Override
  public ServerSocketChannel openServer(SelectorProvider channels) throws IOException {
    return open(channels::openServerSocketChannel);
  }

  /** Without the program the socket is an ordinary one, and so both ends settle on plain TCP. */
  private static <C extends NetworkChannel> C open(Attachment.Opener<C> opener) throws IOException {
    Optional<Attachment> attachment = Attachment.get();
    return attachment.isPresent() ? attachment.get().open(opener) : opener.open();
  }

  @Override
  public boolean wasAgreed(SocketChannel connected) throws IOException {
    // A connect shows as finished just before the program runs. The kernel holds the socket's lock
    // across both, and setting any TCP option waits for that lock.
    connected.setOption(
        StandardSocketOptions.TCP_NODELAY, connected.getOption(StandardSocketOptions.TCP_NODELAY));
    int verdict = connected.getOption(ExtendedSocketOptions.TCP_KEEPCOUNT);
    if (verdict == OptionProgram.AGREED || verdict == OptionProgram.NOT_AGREED) {
      try (SocketChannel fresh = connected.provider().openSocketChannel()) {
        connected.setOption(
            ExtendedSocketOptions.TCP_KEEPCOUNT,
            fresh.getOption(ExtendedSocketOptions.TCP_KEEPCOUNT));
      }
    }
    return verdict == OptionProgram.AGREED;
  }
}
