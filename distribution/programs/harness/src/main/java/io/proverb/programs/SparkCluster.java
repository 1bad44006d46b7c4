package io.proverb.programs;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A standalone Spark cluster with two workers, and a driver that shuffles when told to. On one host
 * the master and workers are threads of the driver. {@code proverb exec} reaches the executors.
 */
public final class SparkCluster {
  private static final int WORKERS = 2;

  private final Site site;
  private final @Nullable String profile;
  private final Path home;
  private final List<Program> daemons = new ArrayList<>();
  private final Program driver;

  /** Starts it, and waits for the executors. A null profile means no agent. */
  public SparkCluster(Site site, @Nullable String profile, int megabytes) throws IOException {
    this.site = site;
    this.profile = profile;
    home = site.folder().resolve("spark");
    Path jars = Files.createDirectories(home.resolve("jars"));
    Files.createFile(home.resolve("RELEASE"));
    for (String entry : Site.classPath("spark").split(":", 0)) {
      if (entry.endsWith(".jar")) {
        Path jar = Path.of(entry);
        Files.createSymbolicLink(jars.resolve(entry.hashCode() + "-" + jar.getFileName()), jar);
      }
    }
    String master = "local-cluster[" + WORKERS + ",1,512]";
    if (!site.host(0).equals(site.host(1))) {
      master = "spark://" + site.host(0).address() + ":7077";
      daemons.add(
          start(0, "org.apache.spark.deploy.master.Master", "--host", site.host(0).address()));
      daemons.getFirst().await("I have been elected leader");
      for (int i = 1; i <= WORKERS; i++) {
        daemons.add(
            start(
                i,
                "org.apache.spark.deploy.worker.Worker",
                "--cores",
                "1",
                "--memory",
                "512m",
                "--work-dir",
                home.resolve("work/" + i),
                master));
      }
    }
    driver =
        start(
            0,
            "-Xmx512m",
            "-Dspark.master=" + master,
            "-Dspark.executor.extraClassPath=" + Site.classPath("spark").split(":", 2)[0],
            "io.proverb.programs.spark.Shuffle",
            megabytes);
    driver.await("(?m)^ready");
  }

  private Program start(int index, Object... words) throws IOException {
    Host host = site.host(index);
    return host.start(
        "spark",
        "env",
        "SPARK_HOME=" + home,
        "SPARK_SCALA_VERSION=2.13",
        "SPARK_LOCAL_IP=" + host.address(),
        "SPARK_LOCAL_HOSTNAME=" + host.address(),
        "SPARK_LOCAL_DIRS=" + home.resolve("scratch"),
        Host.exec(profile),
        Host.JAVA,
        "-Xmx192m",
        "--add-opens=java.base/java.nio=ALL-UNNAMED",
        "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
        "--add-opens=java.base/java.lang.invoke=ALL-UNNAMED",
        "-Dspark.master.rest.enabled=false",
        // On a busy machine only the executor that is killed may count as lost.
        "-Dspark.worker.timeout=600",
        "-Dspark.network.timeout=600s",
        "-cp",
        Site.classPath("spark").split(":", 2)[0] + ":" + home.resolve("jars/*"),
        List.of(words));
  }

  /** The driver, which serves {@link Load}'s drills {@code time} and {@code checksum}. */
  public Program driver() {
    return driver;
  }

  /** The executors that are alive. */
  public List<ProcessHandle> executors() {
    return Stream.concat(daemons.stream(), Stream.of(driver))
        .flatMap(program -> program.family().stream().skip(1))
        .filter(child -> child.info().command().orElse("").endsWith("/java"))
        .toList();
  }

  /** What each of its JVMs has printed. */
  public List<String> outputs() throws IOException {
    List<String> outputs = new ArrayList<>(List.of(driver.output()));
    daemons.forEach(daemon -> outputs.add(daemon.output()));
    try (Stream<Path> files = Files.walk(home.resolve("work"))) {
      for (Path file : files.filter(file -> file.endsWith("stderr")).toList()) {
        outputs.add(Files.readString(file, StandardCharsets.ISO_8859_1));
      }
    }
    return outputs;
  }
}
