package io.proverb.programs.services;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.sun.net.httpserver.HttpServer;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.concurrent.CountDownLatch;
import javax.net.ssl.SSLServerSocketFactory;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.servlets.DefaultServlet;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.net.SSLHostConfig;
import org.apache.tomcat.util.net.SSLHostConfigCertificate;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.util.Callback;

/** Servers that greet a GET, and answer a POST or a call with its own body. */
public final class Servers {
  private static final byte[] GREETING = "hello\n".getBytes(US_ASCII);
  private static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  private Servers() {}

  /** Starts the named server, and prints its port. */
  public static void main(String[] arguments) throws Exception {
    int port =
        switch (arguments[0]) {
          case "jdk" -> jdk();
          case "tomcat" -> tomcat(false);
          case "tomcat-tls" -> tomcat(true);
          case "jetty" -> jetty();
          case "grpc" ->
              NettyServerBuilder.forAddress(ANY_PORT)
                  .directExecutor()
                  .addService(EchoService.definition())
                  .build()
                  .start()
                  .getPort();
          case "ssl-socket" -> sslSocket();
          default -> throw new IllegalArgumentException("no server " + arguments[0]);
        };
    System.out.println("listening on " + port);
    new CountDownLatch(1).await();
  }

  private static int jdk() throws IOException {
    HttpServer server = HttpServer.create(ANY_PORT, 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            byte[] body =
                exchange.getRequestMethod().equals("GET")
                    ? GREETING
                    : exchange.getRequestBody().readAllBytes();
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
          }
        });
    server.start();
    return server.getAddress().getPort();
  }

  /** Also serves the working folder's files under /files, by sendfile. */
  private static int tomcat(boolean tls) throws LifecycleException {
    var tomcat = new Tomcat();
    tomcat.setSilent(true);
    tomcat.setPort(0);
    Connector connector = tomcat.getConnector();
    connector.setProperty("address", ANY_PORT.getAddress().getHostAddress());
    connector.setProperty("maxKeepAliveRequests", "-1");
    connector.setProperty("keepAliveTimeout", "-1");
    connector.setProperty("acceptCount", "1024");
    if (tls) {
      var config = new SSLHostConfig();
      var certificate =
          new SSLHostConfigCertificate(config, SSLHostConfigCertificate.Type.UNDEFINED);
      certificate.setCertificateKeystoreFile(System.getProperty("javax.net.ssl.keyStore"));
      certificate.setCertificateKeystorePassword(
          System.getProperty("javax.net.ssl.keyStorePassword"));
      config.addCertificate(certificate);
      connector.addSslHostConfig(config);
      connector.setProperty("SSLEnabled", "true");
    }
    Tomcat.addServlet(tomcat.addContext("", null), "echo", new EchoServlet()).addMapping("/");
    Context files = tomcat.addContext("/files", System.getProperty("user.dir"));
    Tomcat.addServlet(files, "files", new DefaultServlet()).addMapping("/");
    tomcat.start();
    return connector.getLocalPort();
  }

  private static int jetty() throws Exception {
    var server = new Server(ANY_PORT);
    server.setHandler(
        new Handler.Abstract() {
          @Override
          public boolean handle(Request request, Response response, Callback callback)
              throws IOException {
            response.write(
                true,
                request.getMethod().equals("GET")
                    ? ByteBuffer.wrap(GREETING)
                    : Content.Source.asByteBuffer(request),
                callback);
            return true;
          }
        });
    server.start();
    return server.getURI().getPort();
  }

  /** Echoes one connection. */
  private static int sslSocket() throws IOException {
    ServerSocket server = SSLServerSocketFactory.getDefault().createServerSocket();
    server.bind(ANY_PORT);
    Thread.ofVirtual()
        .start(
            () -> {
              try (Socket socket = server.accept()) {
                socket.getOutputStream().write(socket.getInputStream().readAllBytes());
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });
    return server.getLocalPort();
  }

  private static final class EchoServlet extends HttpServlet {
    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response)
        throws IOException {
      byte[] body =
          request.getMethod().equals("GET") ? GREETING : request.getInputStream().readAllBytes();
      response.setContentLength(body.length);
      response.getOutputStream().write(body);
    }
  }
}
