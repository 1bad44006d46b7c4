package io.proverb.lab.smcr;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Arrays;
import java.util.Random;

/** {@code serve HOST PORT} or {@code get HOST PORT}, with nothing but the JDK. */
final class WebProgram {
  static final int PAGE_BYTES = 300_000;

  private WebProgram() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    if (arguments[0].equals("serve")) {
      var address = new InetSocketAddress(arguments[1], Integer.parseInt(arguments[2]));
      HttpServer.create(address, 0, "/", WebProgram::answer).start();
      System.out.println("serving");
      return;
    }
    URI uri = URI.create("http://" + arguments[1] + ":" + arguments[2] + "/");
    try (var client = HttpClient.newHttpClient()) {
      for (int i = 0; i < 3; i++) {
        HttpResponse<byte[]> response =
            client.send(
                HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.ofByteArray());
        if (!Arrays.equals(page(), response.body())) {
          throw new IOException("the page came changed");
        }
      }
    }
  }

  private static void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      exchange.sendResponseHeaders(200, PAGE_BYTES);
      exchange.getResponseBody().write(page());
    }
  }

  private static byte[] page() {
    byte[] page = new byte[PAGE_BYTES];
    new Random(1).nextBytes(page);
    return page;
  }
}
