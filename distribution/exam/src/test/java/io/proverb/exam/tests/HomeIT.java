package io.proverb.exam.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import io.proverb.MessageConnection;
import io.proverb.exam.ProverbOptions;
import io.proverb.services.Service;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.junit.Before;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.ops4j.pax.exam.Configuration;
import org.ops4j.pax.exam.CoreOptions;
import org.ops4j.pax.exam.Option;
import org.ops4j.pax.exam.junit.PaxExam;
import org.ops4j.pax.exam.spi.reactors.ExamReactorStrategy;
import org.ops4j.pax.exam.spi.reactors.PerClass;
import org.osgi.framework.Bundle;
import org.osgi.framework.Constants;
import org.osgi.framework.Version;
import org.osgi.framework.wiring.BundleWire;
import org.osgi.framework.wiring.BundleWiring;

/** The deploy and etc directories. */
@RunWith(PaxExam.class)
@ExamReactorStrategy(PerClass.class)
public class HomeIT extends FelixTest {
  private static final String SMB_DIRECT = "io.proverb.smbdirect";

  private Path home;

  @Configuration
  public Option[] configuration() throws IOException {
    Path directory = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "home");
    return CoreOptions.options(
        ProverbOptions.proverb(),
        CoreOptions.frameworkProperty("proverb.home").value(directory.toString()),
        ProverbOptions.bundles(PLUGINS.values().toArray(String[]::new)),
        ProverbOptions.bundles(
            "io.proverb.services", "io.proverb.smbdirect-gateway", "io.proverb.container"));
  }

  /** Moves the plugins to deploy/, the first time. */
  @Before
  public void deployPlugins() throws Exception {
    home = Path.of(context.getProperty("proverb.home"));
    if (!Files.exists(home.resolve("deploy"))) {
      Files.createDirectory(home.resolve("deploy"));
      Files.createDirectory(home.resolve("etc"));
      for (String name : PLUGINS.values()) {
        bundle(name).uninstall();
        deploy(name, jar(name));
        log.await("deployed " + name + ".jar");
      }
    }
  }

  @Test
  public void shouldLoseAndLeakNothingThroughUpgrades() throws Exception {
    upgradeUnderTraffic(this::upgrade);
  }

  @Test
  public void shouldUninstallOldRevisionWhenItsLastConnectionCloses() throws Exception {
    for (var plugin : PLUGINS.entrySet()) {
      try (Service echo = echo(plugin.getKey(), "")) {
        Bundle old = bundle(plugin.getValue());
        Client onOld = new Client(proverb, echo.uri());
        upgrade(plugin.getValue());
        Client onNew = new Client(proverb, echo.uri());
        assertEquals(Bundle.RESOLVED, old.getState());
        onOld.exchange().finish();
        Await.until(() -> old.getState() == Bundle.UNINSTALLED, () -> old + " is still installed");
        onNew.exchange().finish();
      }
    }
  }

  @Test
  public void shouldWarnOfAnEmptyServiceFileAndEscapeWhatAFileSays() throws Exception {
    Path file = home.resolve("etc/io.proverb.echo~empty.cfg");
    Files.writeString(file, "# listen = smc-r://127.0.0.1:0\n");
    log.await("WARN", "echo~empty.cfg: it has no settings");
    Files.writeString(file, "lis\033[2Jten = smc-r://127.0.0.1:0\n");
    log.await("unknown key 'lis\\" + "u001b[2jten'");
    Files.delete(file);
  }

  @Test
  public void shouldImportAnApiWithAProvidersRangeWhereItIsImplemented() {
    assertImports("io.proverb.core", "io.proverb", true);
    assertImports("io.proverb.core", "io.proverb.plugin", true);
    assertImports("io.proverb.core", "io.proverb.verbs", true);
    assertImports("io.proverb.shm", "io.proverb.verbs", true);
    assertImports("io.proverb.iwarp", "io.proverb.verbs", true);
    assertImports(SMB_DIRECT, "io.proverb.plugin", false);
    assertImports("io.proverb.container", "io.proverb", false);
  }

  /** A provider's range leaves out the next minor version, and a consumer's takes it. */
  private void assertImports(String importer, String api, boolean provides) {
    BundleWire wire =
        bundle(importer).adapt(BundleWiring.class).getRequiredWires("osgi.wiring.package").stream()
            .filter(each -> each.getCapability().getAttributes().containsValue(api))
            .findAny()
            .orElseThrow();
    var version = (Version) wire.getCapability().getAttributes().get("version");
    var next =
        provides
            ? new Version(version.getMajor(), version.getMinor() + 1, 0)
            : new Version(version.getMajor() + 1, 0, 0);
    String filter = wire.getRequirement().getDirectives().get("filter");
    assertTrue(importer + ": " + filter, filter.contains("(!(version>=" + next + "))"));
  }

  @Test
  public void shouldKeepWorkingRevisionWhenJarIsBad() throws Exception {
    byte[] good = jar(SMB_DIRECT);
    byte[] corrupt = good.clone();
    Arrays.fill(corrupt, good.length / 2, good.length / 2 + 200, (byte) 0x55);
    Bundle working = bundle(SMB_DIRECT);
    try (Service echo = echo("smbdirect", "");
        Traffic traffic = new Traffic(proverb, echo.uri())) {
      assertRefused(Arrays.copyOf(good, good.length / 2), "damaged or incomplete");
      assertRefused(new byte[0], "damaged or incomplete");
      assertRefused(corrupt, "damaged or incomplete");
      assertRefused(
          new Jars(good).header(Constants.BUNDLE_SYMBOLICNAME, _ -> " ").bytes(),
          "not an OSGi bundle");
      assertRefused(
          new Jars(good)
              .header(
                  Constants.IMPORT_PACKAGE,
                  imports ->
                      imports.replaceAll("(io.proverb.plugin;version=)\"[^\"]*\"", "$1\"[2,3)\""))
              .bytes(),
          "io.proverb.plugin)(version>=2.0.0)");
      assertRefused(
          new Jars(good)
              .with(Faulty.Activator.class)
              .header(Constants.BUNDLE_ACTIVATOR, _ -> Faulty.Activator.class.getName())
              .header(Constants.IMPORT_PACKAGE, imports -> imports + ",org.osgi.framework")
              .bytes(),
          "broken activator");
      for (var protocol : List.of(Faulty.Constructor.class, Faulty.Description.class)) {
        assertRefused(
            new Jars(good).with(Faulty.Callback.class).withProtocol(protocol).bytes(),
            "no protocol or provider that works");
      }
      traffic.awaitProgress();
      assertEquals(working, bundle(SMB_DIRECT));
      assertTrue(log.toString(), log.toString().contains("broken settings"));

      upgrade(SMB_DIRECT);
      traffic.awaitProgress();
    }
  }

  private void assertRefused(byte[] jar, String reason) throws Exception {
    deploy(SMB_DIRECT, jar);
    log.await("cannot deploy", SMB_DIRECT + ".jar", reason, "stays in service");
  }

  @Test
  public void shouldRemoveProtocolWithItsJar() throws Exception {
    try (Service echo = echo("smbdirect", "")) {
      Client draining = new Client(proverb, echo.uri());
      Files.delete(home.resolve("deploy/" + SMB_DIRECT + ".jar"));
      log.await("removed " + SMB_DIRECT + ".jar");
      assertFalse(property("protocols").contains("smbdirect"));
      draining.exchange().finish();
      log.await(SMB_DIRECT, "has drained");

      deploy(SMB_DIRECT, jar(SMB_DIRECT));
      log.await("deployed " + SMB_DIRECT + ".jar");
      new Client(proverb, echo.uri()).exchange().finish();
    }
  }

  @Test
  public void shouldApplyDrainTimeoutWhileRunning() throws Exception {
    try (var listener = proverb.listenMessages("smbdirect://127.0.0.1:0");
        var client = proverb.connectMessages(listener.uri())) {
      Files.delete(home.resolve("deploy/" + SMB_DIRECT + ".jar"));
      log.await("removed " + SMB_DIRECT + ".jar");
      write("io.proverb.cfg", "drain-timeout = 1ms\ndispatchers = 3\n");
      log.await("dispatchers takes effect when Proverb next starts");
      log.await(SMB_DIRECT, "has drained");
      var abort = assertThrows(IOException.class, () -> client.send(ByteBuffer.allocate(1)));
      assertTrue(abort.toString(), abort.getMessage().contains("drain-timeout=1ms"));
    } finally {
      Files.deleteIfExists(home.resolve("etc/io.proverb.cfg"));
      deploy(SMB_DIRECT, jar(SMB_DIRECT));
    }
    log.await("accepted {}");
    Await.until(() -> property("protocols").contains("smbdirect"), log::toString);
  }

  @Test
  public void shouldLetDeployedProviderStandInForFixedOne() throws Exception {
    String shm = "io.proverb.shm";
    try (Service echo = echo("smbdirect", "?provider=shm")) {
      Client onFixed = new Client(proverb, echo.uri());
      deploy(shm, jar(shm));
      log.await("deployed " + shm + ".jar");
      Client onDeployed = new Client(proverb, echo.uri());
      Files.delete(home.resolve("deploy/" + shm + ".jar"));
      log.await("removed " + shm + ".jar");
      new Client(proverb, echo.uri()).exchange().finish();
      onDeployed.exchange().finish();
      log.await(shm, "has drained");
      onFixed.exchange().finish();
    }
  }

  @Test
  public void shouldDeployJarOnceItsImportArrives() throws Exception {
    Function<String, String> needed = _ -> "com.example.library";
    byte[] template = jar("io.proverb.services");
    deploy(
        "a",
        new Jars(template)
            .header(Constants.EXPORT_PACKAGE, _ -> "com.example.a")
            .header(Constants.IMPORT_PACKAGE, needed)
            .header(Constants.BUNDLE_SYMBOLICNAME, _ -> "a")
            .bytes());
    log.await("cannot deploy", "a.jar", "com.example.library");
    deploy(
        "b",
        new Jars(template)
            .header(Constants.EXPORT_PACKAGE, needed)
            .header(Constants.BUNDLE_SYMBOLICNAME, _ -> "b")
            .bytes());
    log.await("deployed a.jar");
  }

  @Test
  public void shouldKeepLastGoodDefaults() throws Exception {
    String file = "io.proverb.smbdirect.cfg";
    try (Service echo = echo("smbdirect", "")) {
      write(file, "\uFEFF# sizes\r\n\r\n  Max-Fragmented-Size =  256k  \r\n");
      log.await(file, "accepted");
      write(file, "max-fragmented-sise = 512k\n");
      log.await(file, "max-fragmented-sise", "max-fragmented-size", "stay in force");
      write(file, "credits = lots\n");
      log.await(file, "credits=lots", "must be", "stay in force");
      write(file, "credits\n");
      log.await(file, "line 1", "stay in force");
      upgrade(SMB_DIRECT);
      try (MessageConnection connection = proverb.connectMessages(echo.uri())) {
        assertEquals(256 * 1024, connection.maxSendSize());
      }
    } finally {
      Files.delete(home.resolve("etc/" + file));
    }
    log.await("accepted {}");
  }

  @Test
  public void shouldWarnOfFileThatNothingReads() throws Exception {
    write("io.proverb.smcr.cfg", "max-send-wr = 4\n");
    log.await("io.proverb.smcr.cfg", "io.proverb.smc-r.cfg", "io.proverb.echo~NAME.cfg");
  }

  @Test
  public void shouldRunServicesThatFilesDeclare() throws Exception {
    String echoFile = "io.proverb.echo~a.cfg";
    String forwardFile = "io.proverb.forward~b.cfg";
    String echo = declare(echoFile, "listen = smc-r://127.0.0.1:0\n");
    String forward = declare(forwardFile, "LISTEN = tcp://127.0.0.1:0\nto = " + echo);
    Client client = new Client(proverb, forward).exchange();

    write(echoFile, "lisen = " + echo);
    log.await(echoFile, "'lisen'", "the keys are listen", "stay in force");
    write(echoFile, "listen = " + echo + "?max-send-wr=0");
    log.await(echoFile, "max-send-wr", "stay in force");
    new Client(proverb, echo).exchange().finish();

    assertEquals(echo + "?max-send-wr=4", declare(echoFile, "listen = " + echo + "?max-send-wr=4"));
    new Client(proverb, forward).exchange().finish();

    Files.delete(home.resolve("etc/" + forwardFile));
    log.await("forward~b: closed the port");
    assertThrows(ConnectException.class, () -> proverb.connectStream(forward));
    client.exchange().finish();
    Files.delete(home.resolve("etc/" + echoFile));
    log.await("echo~a: closed the port");
  }

  @Test
  public void shouldRunGatewayThatFileDeclares() throws Exception {
    String file = "io.proverb.gateway~c.cfg";
    try (var server = proverb.listenStreams("tcp://127.0.0.1:0")) {
      String gateway = declare(file, "listen = smbdirect://127.0.0.1:0\nto = " + server.uri());
      try (var client = proverb.connectMessages(gateway)) {
        client.send(
            ByteBuffer.wrap(Arrays.copyOf(new byte[] {(byte) 0xfe, 'S', 'M', 'B', 64}, 100)));
        server.accept(Await.PATIENCE).close();
      }
    }
    Files.delete(home.resolve("etc/" + file));
    log.await("gateway~c: closed the port");
  }

  private String declare(String file, String content) throws Exception {
    write(file, content);
    return log.await(file.replace(".cfg", ": listening on ")).replaceFirst(".* ", "");
  }

  private void write(String file, String content) throws IOException {
    Files.writeString(home.resolve("etc/" + file), content);
  }

  private void deploy(String name, byte[] jar) throws IOException {
    Files.write(home.resolve("deploy/" + name + ".jar"), jar);
  }

  private void upgrade(String name) throws Exception {
    deploy(name, jar(name));
    log.await("upgraded " + name + ".jar");
  }
}
