package io.proverb.programs.services;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.programs.AgentOutput;
import io.proverb.programs.Host;
import io.proverb.programs.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WebIT extends Fixture {
  WebIT() throws IOException {}

  @ParameterizedTest
  @CsvSource({
    "jdk,http-client,http",
    "jdk,url-connection,http",
    "tomcat,download,http",
    "tomcat-tls,http-client,https",
    "tomcat-tls,url-connection,https",
    "ssl-socket,ssl-socket,https",
    "jetty,http-client,http",
    "grpc,grpc,http"
  })
  void shouldTalkOverShmWithNothingThroughTheKernel(
      String serverName, String clientName, String scheme) throws IOException {
    if (scheme.equals("https")) {
      makeCertificate();
    }
    Program server = server(STRICT, serverName);
    options.replaceAll(option -> option.replace("keyStore", "trustStore"));

    String output = client(STRICT, clientName, scheme + "://127.0.0.1:" + port(server));

    AgentOutput.assertAllOver("shm", output);
    assertEquals(AgentOutput.paths(output), AgentOutput.paths(server.output()));
    assertTrue(
        host.kernelBytes() < Clients.LARGEST / 100, "the kernel carried " + host.kernelBytes());
  }

  @ParameterizedTest
  @CsvSource({"jdk,url-connection", "tomcat,download", "jetty,http-client", "grpc,grpc"})
  void shouldServeAPlainClient(String serverName, String clientName) throws IOException {
    Program server = server(LENIENT, serverName);

    client(null, clientName, "http://127.0.0.1:" + port(server));

    AgentOutput.assertAll(FELL_BACK, server.output());
    assertFalse(server.output().contains("falls back"), server::output);
    String stat = host.start("stat", Host.proverb(), "stat", server.pid()).awaitSuccess();
    assertTrue(stat.contains("fell-back=" + AgentOutput.paths(server.output()).size()), stat);
    assertTrue(stat.contains("fallbacks by reason"), stat);
  }

  @ParameterizedTest
  @CsvSource({"jdk,http-client", "jdk,url-connection", "grpc,grpc"})
  void shouldCallAPlainServer(String serverName, String clientName) throws IOException {
    String port = port(server(null, serverName));

    AgentOutput.assertAll(FELL_BACK, client(LENIENT, clientName, "http://127.0.0.1:" + port));
  }

  @ParameterizedTest
  @CsvSource({"hide,false", "keep,true"})
  void shouldCountAShadedNativeSocketThatTheProgramInsistsOn(String setting, boolean available)
      throws IOException {
    String output = client(LENIENT + "&native-transports=" + setting, "epoll", "");

    assertTrue(output.contains("available " + available + ", open true"), output);
    assertEquals(
        List.of(
            "a socket bypassed the agent: io.grpc.netty.shaded.io.netty.channel.epoll.EpollSocketChannel"),
        AgentOutput.paths(output));
  }

  private void makeCertificate() throws IOException {
    Path store = site.folder().resolve("store.p12");
    host.start(
            "keytool",
            System.getProperty("java.home") + "/bin/keytool",
            List.of(
                "-genkeypair -keyalg EC -dname CN=test -ext san=ip:127.0.0.1 -storepass secret"
                    .split(" ")),
            "-keystore",
            store)
        .awaitSuccess();
    options.add("-Djavax.net.ssl.keyStore=" + store);
    options.add("-Djavax.net.ssl.keyStorePassword=secret");
  }
}
