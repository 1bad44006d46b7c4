package io.proverb.reliability;

import io.proverb.testkit.Simulation;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/**
 * Runs a plugin's own seeded simulation, from a copy of its sources: as it is, or with one planted
 * fault at a time.
 */
final class Seeds {
  private final String plugin;
  private final String javaPackage;
  private final Path sources;

  private Seeds(String plugin) {
    this.plugin = plugin;
    javaPackage = "io.proverb." + plugin.replace("-", "");
    sources = Path.of(plugin, "src/main/java", javaPackage.replace('.', '/'));
  }

  /** Takes {@code seeds} or {@code faults}, a plugin, and a number of seeds. */
  public static void main(String[] args) {
    Verdict.exitAfter(
        () -> {
          var seeds = new Seeds(args[1]);
          seeds.compileAll();
          if (args[0].equals("seeds")) {
            seeds.sweep(Long.getLong("seed", 0), Long.parseLong(args[2]));
          } else {
            seeds.plantEach(Long.parseLong(args[2]));
          }
        });
  }

  private void compileAll() throws IOException {
    String tests = plugin + "/src/test/java";
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "-sourcepath",
                tests,
                tests + "/" + javaPackage.replace('.', '/') + "/SeededRun.java"));
    try (Stream<Path> files = Files.walk(sources)) {
      files
          .map(Path::toString)
          .filter(name -> name.endsWith(".java") && !name.endsWith("-info.java"))
          .forEach(arguments::add);
    }
    compile("classes", arguments);
  }

  private static void compile(String output, List<String> arguments) {
    List<String> all =
        new ArrayList<>(
            List.of(
                "-proc:none",
                "-nowarn",
                "-d",
                output,
                "-cp",
                "classes:" + System.getProperty("java.class.path")));
    all.addAll(arguments);
    Verdict.require(
        ToolProvider.getSystemJavaCompiler().run(null, null, null, all.toArray(String[]::new)) == 0,
        "cannot compile " + output);
  }

  private void sweep(long first, long count) throws IOException, ReflectiveOperationException {
    try (var loader = new Overlay("classes")) {
      for (long done = 1; done <= count; done++) {
        long seed = first + done - 1;
        run(loader, seed)
            .ifPresent(
                failure ->
                    Verdict.fault(new AssertionError("seed " + seed + ": " + failure, failure)));
        if (done % 1000 == 0) {
          System.out.printf(
              "%d seeds, %d failed, %d s of CPU%n",
              done, Verdict.faults(), Footprint.cpuTime().toSeconds());
        }
      }
    }
  }

  private void plantEach(long seeds) throws IOException, ReflectiveOperationException {
    String table;
    try (var in = Seeds.class.getResourceAsStream("faults.txt")) {
      table = new String(in.readAllBytes(), StandardCharsets.UTF_8);
    }
    Pattern chosen = Pattern.compile(System.getProperty("only", ""));
    for (String line :
        table
            .lines()
            .filter(line -> line.startsWith(plugin + " "))
            .filter(chosen.asPredicate())
            .toList()) {
      String[] fields = line.split(" \\| ");
      Path directory = Files.createTempDirectory(Path.of(""), "fault");
      String source = Files.readString(sourceOf(fields[1]));
      Pattern original =
          Pattern.compile(
              Stream.of(fields[3].split(" "))
                  .map(Pattern::quote)
                  .collect(Collectors.joining("\\s+")));
      if (original.matcher(source).results().count() != 1) {
        Verdict.expect(false, "the code for this fault has changed: " + line);
        continue;
      }
      Path faulty =
          Files.writeString(
              directory.resolve(fields[1] + ".java"),
              original.matcher(source).replaceFirst(fields[4]));
      compile(directory.toString(), List.of(faulty.toString()));
      try (var loader = new Overlay(directory.toString(), "classes")) {
        hunt(loader, fields[2], seeds);
      }
    }
  }

  private Path sourceOf(String className) throws IOException {
    try (Stream<Path> files = Files.walk(sources)) {
      return files.filter(file -> file.endsWith(className + ".java")).findAny().orElseThrow();
    }
  }

  private void hunt(ClassLoader loader, String fault, long seeds)
      throws ReflectiveOperationException {
    for (long seed = 0; seed < seeds; seed++) {
      Optional<Throwable> failure = run(loader, seed);
      if (failure.isPresent()) {
        System.out.printf("caught by seed %d: %s (%.150s)%n", seed, fault, failure.get());
        return;
      }
    }
    Verdict.expect(false, "missed by " + seeds + " seeds: " + fault);
  }

  private Optional<Throwable> run(ClassLoader loader, long seed)
      throws ReflectiveOperationException {
    Class<?> type = loader.loadClass(javaPackage + ".SeededRun");
    try {
      if (plugin.equals("smc-r")) {
        open(type.getDeclaredMethod("run", long.class)).invoke(null, seed);
      } else {
        Constructor<?> constructor =
            open(type.getDeclaredConstructor(Simulation.class, long.class));
        Method run = open(type.getDeclaredMethod("run"));
        try (var sim = new Simulation(seed)) {
          run.invoke(constructor.newInstance(sim, seed));
        }
      }
      return Optional.empty();
    } catch (InvocationTargetException e) {
      return Optional.of(e.getCause());
    } catch (AssertionError e) {
      return Optional.of(e);
    }
  }

  private static <T extends java.lang.reflect.AccessibleObject> T open(T member) {
    member.setAccessible(true);
    return member;
  }

  /** Takes the plugin's classes from directories, and not from its jar on the class path. */
  private final class Overlay extends URLClassLoader {
    Overlay(String... directories) throws IOException {
      super(new URL[0], Seeds.class.getClassLoader());
      for (String directory : directories) {
        addURL(Path.of(directory).toUri().toURL());
      }
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (!name.startsWith(javaPackage + ".")) {
        return super.loadClass(name, resolve);
      }
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : findClass(name);
    }
  }
}
