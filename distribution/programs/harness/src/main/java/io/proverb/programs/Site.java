package io.proverb.programs;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * Hosts on a network of their own, a scratch folder, and the programs that run there. Each host is
 * a network namespace, so fixed ports are free and nothing outside is reachable. Needs root.
 */
public final class Site implements AutoCloseable {
  /** The checkout's {@code distribution} folder. */
  static final Path DISTRIBUTION =
      Path.of(URI.create(Site.class.getProtectionDomain().getCodeSource().getLocation().toString()))
          .resolveSibling("../../..")
          .normalize();

  /** The unpacked archive. */
  public static final Path HOME = DISTRIBUTION.resolve("runtime/target/proverb");

  private final Path folder = Files.createTempDirectory("proverb-programs");
  private final List<Host> hosts = new ArrayList<>();
  private final Deque<Program> programs = new ConcurrentLinkedDeque<>();
  private final AtomicInteger started = new AtomicInteger();

  /** Makes hosts that a bridge on the first one joins. */
  public Site(int hostCount) throws IOException {
    for (int i = 0; i < hostCount; i++) {
      Program holder =
          start("host", List.of("unshare", "--net", "sh", "-c", "echo made && exec cat"));
      holder.await("made");
      var host = new Host(this, holder.pid(), "10.77.0." + (i + 1));
      hosts.add(host);
      host.ip("link set lo up");
      if (i == 0) {
        host.ip("link add name eth0 type bridge");
      } else {
        host(0).ip("link add name port" + i + " type veth peer name eth0 netns " + holder.pid());
        host(0).ip("link set port" + i + " master eth0 up");
      }
      host.ip("address add " + host.address() + "/24 dev eth0");
      host.ip("link set eth0 up");
    }
  }

  /** A host, counting round, so that a cluster can also run on one. */
  public Host host(int index) {
    return hosts.get(index % hosts.size());
  }

  /** A folder that goes when the site does. */
  public Path folder() {
    return folder;
  }

  Program start(String name, List<String> command) throws IOException {
    var program =
        new Program(
            command, folder, folder.resolve(name + "-" + started.incrementAndGet() + ".log"));
    programs.push(program);
    return program;
  }

  /** The jars that one of the neighbouring modules needs, and its own classes. */
  public static String classPath(String module) throws IOException {
    Path target = DISTRIBUTION.resolve("programs").resolve(module).resolve("target");
    return target.resolve("classes") + ":" + Files.readString(target.resolve("classpath")).strip();
  }

  @Override
  public void close() throws IOException {
    programs.forEach(Program::kill);
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.toList().reversed()) {
        Files.delete(file);
      }
    }
  }
}
