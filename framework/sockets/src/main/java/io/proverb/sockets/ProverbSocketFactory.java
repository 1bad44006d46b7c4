package io.proverb.sockets;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.Properties;
import java.util.TreeSet;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/** Makes {@link ProverbSocket}s. A JDBC URL can name this class. */
public final class ProverbSocketFactory extends SocketFactory {
  private static final String PREFIX = "proverb.";

  private final StreamProfile profile;

  /** Uses SMC-R with default settings. */
  public ProverbSocketFactory() {
    this(StreamProfile.standard());
  }

  /** Uses a {@linkplain StreamProfile profile} such as {@code smc-r?fallback=false}. */
  public ProverbSocketFactory(String profile) {
    this(StreamProfile.of(profile));
  }

  /**
   * Reads a JDBC driver's properties: each {@code proverb.NAME} is a URI setting, and {@code
   * socketFactoryArg} may hold a profile.
   */
  public ProverbSocketFactory(Properties properties) {
    this(profileText(properties));
  }

  /** Uses the given profile. */
  public ProverbSocketFactory(StreamProfile profile) {
    this.profile = profile;
  }

  private static String profileText(Properties properties) {
    var text = new StringBuilder(properties.getProperty("socketFactoryArg", ""));
    for (String key : new TreeSet<>(properties.stringPropertyNames())) {
      if (key.startsWith(PREFIX)) {
        text.append(text.indexOf("?") < 0 ? '?' : '&')
            .append(key.substring(PREFIX.length()))
            .append('=')
            .append(
                URLEncoder.encode(properties.getProperty(key), StandardCharsets.UTF_8)
                    .replace("+", "%20"));
      }
    }
    return text.toString();
  }

  @Override
  public ProverbSocket createSocket() throws IOException {
    return new ProverbSocket(profile);
  }

  @Override
  public ProverbSocket createSocket(String host, int port) throws IOException {
    return createSocket(host, port, null, 0);
  }

  @Override
  public ProverbSocket createSocket(InetAddress host, int port) throws IOException {
    return createSocket(host, port, null, 0);
  }

  @Override
  public ProverbSocket createSocket(
      String host, int port, @Nullable InetAddress localHost, int localPort) throws IOException {
    return createSocket(InetAddress.getByName(host), port, localHost, localPort);
  }

  @Override
  public ProverbSocket createSocket(
      InetAddress host, int port, @Nullable InetAddress localHost, int localPort)
      throws IOException {
    var remote = new InetSocketAddress(Objects.requireNonNull(host), port);
    ProverbSocket socket = createSocket();
    if (localHost != null || localPort != 0) {
      socket.bind(new InetSocketAddress(localHost, localPort));
    }
    socket.connect(remote);
    return socket;
  }
}
