package io.proverb.programs.services;

import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.programs.Host;
import io.proverb.programs.Program;
import io.proverb.programs.Site;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;

/** One host, with servers and clients that log each connection's path. */
abstract class Fixture {
  static final String STRICT = "smc-r?fallback=false&log=info";
  static final String LENIENT = "smc-r?log=info";
  static final String FELL_BACK = "tcp \\(fallback: .*";

  @AutoClose final Site site = new Site(1);
  final Host host = site.host(0);
  final List<String> options =
      new ArrayList<>(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));

  Fixture() throws IOException {}

  final Program server(@Nullable String profile, String name) throws IOException {
    return host.java("services", profile, options, Servers.class.getName(), name);
  }

  static String port(Program server) {
    return server.await("listening on (?:\\S*:)?(\\d+)\\b");
  }

  /** Runs a client to its end, and returns its output. */
  final String client(@Nullable String profile, String name, String uri) throws IOException {
    String output =
        host.java("services", profile, options, Clients.class.getName(), name, uri).awaitSuccess();
    assertTrue(output.contains("checked"), output);
    return output;
  }
}
