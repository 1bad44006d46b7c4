package io.proverb.programs.services;

import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.netty.shaded.io.netty.channel.epoll.Epoll;
import io.grpc.netty.shaded.io.netty.channel.epoll.EpollSocketChannel;
import io.grpc.stub.ClientCalls;
import io.lettuce.core.RedisClient;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.URI;
import java.net.URLConnection;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.util.Arrays;
import java.util.Random;
import javax.net.ssl.SSLSocketFactory;

/** Clients that send bodies of many sizes to a server on this host, and check what comes back. */
public final class Clients {
  /** The largest body. */
  public static final int LARGEST = 3_000_001;

  private static final int[] SIZES = {1, 100, 8193, 70_000, LARGEST, 5};

  private interface Echo {
    byte[] send(byte[] body) throws Exception;
  }

  private Clients() {}

  /** Runs the named client against a URI, and prints {@code checked}. */
  public static void main(String[] arguments) throws Exception {
    URI uri = URI.create(arguments[1]);
    switch (arguments[0]) {
      case "http-client" -> httpClient(uri);
      case "url-connection" -> check(body -> post(uri, body));
      case "download" -> download(uri);
      case "ssl-socket" -> sslSocket(uri);
      case "grpc" -> grpc(uri);
      case "lettuce" -> lettuce(uri);
      case "postgresql" -> postgresql(uri);
      case "epoll" ->
          System.out.println(
              "available " + Epoll.isAvailable() + ", open " + new EpollSocketChannel().isOpen());
      default -> throw new IllegalArgumentException("no client " + arguments[0]);
    }
    System.out.println("checked");
  }

  private static void check(Echo echo) throws Exception {
    for (int size : SIZES) {
      check(echo, size);
    }
  }

  private static void check(Echo echo, int size) throws Exception {
    byte[] body = new byte[size];
    new Random(size).nextBytes(body);
    if (!Arrays.equals(body, echo.send(body))) {
      throw new IOException("a body of " + size + " bytes came back changed");
    }
  }

  private static void httpClient(URI uri) throws Exception {
    try (HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
      check(
          body ->
              client
                  .send(
                      HttpRequest.newBuilder(uri)
                          .POST(HttpRequest.BodyPublishers.ofByteArray(body))
                          .build(),
                      HttpResponse.BodyHandlers.ofByteArray())
                  .body());
    }
  }

  private static byte[] post(URI uri, byte[] body) throws IOException {
    URLConnection connection = uri.toURL().openConnection();
    connection.setRequestProperty("Content-Type", "application/octet-stream");
    connection.setDoOutput(true);
    connection.getOutputStream().write(body);
    try (InputStream reply = connection.getInputStream()) {
      return reply.readAllBytes();
    }
  }

  private static void download(URI uri) throws Exception {
    check(
        body -> {
          String name = Files.write(Path.of("file" + body.length), body).toString();
          try (InputStream reply = uri.resolve("/files/" + name).toURL().openStream()) {
            return reply.readAllBytes();
          }
        });
  }

  private static void sslSocket(URI uri) throws Exception {
    try (Socket socket = SSLSocketFactory.getDefault().createSocket(uri.getHost(), uri.getPort())) {
      check(
          body -> {
            socket.getOutputStream().write(body);
            socket.shutdownOutput();
            return socket.getInputStream().readAllBytes();
          },
          LARGEST);
    }
  }

  private static void grpc(URI uri) throws Exception {
    ManagedChannel channel = GrpcLoad.connect(uri.getPort());
    try {
      check(
          body ->
              ClientCalls.blockingUnaryCall(channel, EchoService.ECHO, CallOptions.DEFAULT, body));
    } finally {
      channel.shutdownNow();
    }
  }

  private static void lettuce(URI uri) throws Exception {
    byte[] key = {1};
    try (RedisClient client = RedisClient.create(uri.toString())) {
      RedisCommands<byte[], byte[]> redis = client.connect(ByteArrayCodec.INSTANCE).sync();
      check(
          body -> {
            redis.set(key, body);
            return redis.get(key);
          });
    }
  }

  private static void postgresql(URI uri) throws Exception {
    try (Connection connection = DriverManager.getConnection("jdbc:" + uri);
        PreparedStatement query = connection.prepareStatement("select ?::bytea")) {
      check(
          body -> {
            query.setBytes(1, body);
            try (ResultSet rows = query.executeQuery()) {
              return rows.next() ? rows.getBytes(1) : new byte[0];
            }
          });
    }
  }
}
