package io.proverb.smbdirect;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.Listener;
import io.proverb.MessageConnection;
import io.proverb.TransportPath;
import io.proverb.core.ProverbRuntime;
import io.proverb.iwarp.IwarpProvider;
import io.proverb.settings.Settings;
import io.proverb.verbs.Driver;
import io.proverb.verbs.testkit.SimulatedFabric;
import io.proverb.verbs.testkit.SimulatedHost;
import io.proverb.verbs.testkit.TestReactor;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The client's RoCE adapter resolves the server's address, and gets no answer. */
class SilentAdapterTest {
  private final SimulatedFabric fabric = new SimulatedFabric(1, System::nanoTime);
  private final SimulatedHost adapter = fabric.addHost(InetAddress.ofLiteral("127.0.0.2"));
  private final SimulatedHost peer = fabric.addHost(InetAddress.ofLiteral("127.0.0.1"));
  private final ProverbRuntime server = newEnd();
  private final ProverbRuntime client = newEnd();

  private static ProverbRuntime newEnd() {
    ProverbRuntime end = ProverbRuntime.create(Map.of("jmx", "false", "dispatchers", "1"));
    end.add(new SmbDirect());
    end.add(new IwarpProvider());
    return end;
  }

  @AfterEach
  void close() {
    client.close();
    server.close();
  }

  private TransportPath connect(String uri) throws IOException {
    try (MessageConnection connection = client.connectMessages(uri)) {
      assertEquals("iwarp", connection.path().provider());
      return connection.path();
    }
  }

  @Test
  void shouldReachIwarpAndNotAskTheAdapterAgain() throws IOException {
    client.add(adapter);
    String uri = server.listenMessages("smbdirect://127.0.0.1:0").uri();
    assertTrue(connect(uri).notes().toString().contains("no adapter answered"));
    int calls = adapter.setupCalls();
    connect(uri);
    assertEquals(calls, adapter.setupCalls());
  }

  @Test
  void shouldLeaveTimeForIwarpWhenAnAdaptersListenerNeverAnswers() throws IOException {
    client.add(adapter);
    fabric.runFreely();
    Listener<MessageConnection> listener = server.listenMessages("smbdirect://127.0.0.1:0");
    try (var stopped = new TestReactor();
        Driver driver = peer.open(stopped, Settings.DEFAULTS)) {
      driver.listen(listener.address(), Settings.DEFAULTS, _ -> {});
      TransportPath path = connect(listener.uri() + "?connect-timeout=3s");
      assertTrue(path.notes().toString().contains("half of the time"), path.notes()::toString);
    }
  }
}
