package io.proverb.agent.boot;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** The agent's own classes, and the libraries that its jar holds in folders, as one module. */
final class AgentJar implements ModuleReader {
  private static final String OWN = "io/proverb/agent/";
  private static final String LIBRARIES = "META-INF/proverb-agent/";
  private static final String SERVICES = "META-INF/services/";

  private final URI location;
  private final ZipFile jar;
  private final Map<String, ZipEntry> entries = new HashMap<>();
  private final List<ZipEntry> serviceFiles = new ArrayList<>();

  AgentJar(Path path) throws IOException {
    location = path.toUri();
    jar = new ZipFile(path.toFile());
    for (ZipEntry entry : Collections.list(jar.entries())) {
      String name = entry.getName();
      if (entry.isDirectory()) {
        continue;
      }
      if (name.startsWith(LIBRARIES)) {
        String inside = name.substring(name.indexOf('/', LIBRARIES.length()) + 1);
        entries.put(inside, entry);
        if (inside.startsWith(SERVICES)) {
          serviceFiles.add(entry);
        }
      } else if (name.startsWith(OWN)) {
        entries.put(name, entry);
      }
    }
  }

  Set<String> packages() {
    Set<String> packages = new HashSet<>();
    for (String name : entries.keySet()) {
      if (name.endsWith(".class")) {
        packages.add(name.substring(0, name.lastIndexOf('/')).replace('/', '.'));
      }
    }
    return packages;
  }

  /** The implementations of each service. */
  Map<String, List<String>> services() throws IOException {
    Map<String, List<String>> services = new HashMap<>();
    for (ZipEntry file : serviceFiles) {
      String service = file.getName().substring(file.getName().lastIndexOf('/') + 1);
      try (var lines = new BufferedReader(new InputStreamReader(jar.getInputStream(file), UTF_8))) {
        for (String line; (line = lines.readLine()) != null; ) {
          if (!line.isBlank() && !line.startsWith("#")) {
            services.computeIfAbsent(service, _ -> new ArrayList<>()).add(line.strip());
          }
        }
      }
    }
    return services;
  }

  ModuleFinder asModule(ModuleDescriptor descriptor) {
    var reference =
        new ModuleReference(descriptor, location) {
          @Override
          public ModuleReader open() {
            return AgentJar.this;
          }
        };
    return new ModuleFinder() {
      @Override
      public Optional<ModuleReference> find(String name) {
        return name.equals(descriptor.name()) ? Optional.of(reference) : Optional.empty();
      }

      @Override
      public Set<ModuleReference> findAll() {
        return Set.of(reference);
      }
    };
  }

  @Override
  public Optional<URI> find(String name) {
    return Optional.ofNullable(entries.get(name))
        .map(entry -> URI.create("jar:" + location + "!/" + entry.getName()));
  }

  @Override
  public Optional<InputStream> open(String name) throws IOException {
    ZipEntry entry = entries.get(name);
    return entry == null ? Optional.empty() : Optional.of(jar.getInputStream(entry));
  }

  @Override
  public Stream<String> list() {
    return entries.keySet().stream();
  }

  /** The jar stays open for as long as the process lives. */
  @Override
  public void close() {}
}
