package io.proverb.exam;

import static org.ops4j.pax.exam.CoreOptions.composite;
import static org.ops4j.pax.exam.CoreOptions.frameworkProperty;
import static org.ops4j.pax.exam.CoreOptions.junitBundles;
import static org.ops4j.pax.exam.CoreOptions.systemPackages;
import static org.ops4j.pax.exam.CoreOptions.systemProperty;
import static org.ops4j.pax.exam.CoreOptions.url;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import org.ops4j.pax.exam.Option;
import org.osgi.framework.Constants;

/**
 * Options for a {@code @Configuration} method. Bundles are named by their symbolic names and taken
 * from the test's class path, so they have the versions in the pom and nothing is downloaded.
 *
 * {@snippet :
 * return options(ProverbOptions.proverb(), ProverbOptions.bundles("com.example.myprotocol"));
 * }
 */
public final class ProverbOptions {
  private ProverbOptions() {}

  /**
   * JUnit, Declarative Services, Configuration Admin, and the {@code Proverb} service with the
   * providers {@code shm} and {@code iwarp}. It has no protocol but {@code tcp}.
   */
  public static Option proverb() {
    return composite(
        junitBundles(),
        systemProperty("org.ops4j.pax.logging.DefaultServiceLog.level").value("WARN"),
        systemProperty("pax.exam.logging").value("none"),
        systemPackages("org.slf4j;version=2.0.20"),
        frameworkProperty(Constants.FRAMEWORK_BSNVERSION).value("multiple"),
        bundles(
            "org.osgi.util.function",
            "org.osgi.util.promise",
            "org.osgi.service.component",
            "org.apache.felix.scr",
            "org.apache.felix.configadmin",
            "io.proverb.verbs-api",
            "io.proverb.api",
            "io.proverb.core",
            "io.proverb.linux",
            "io.proverb.shm",
            "io.proverb.iwarp",
            "io.proverb.osgi"));
  }

  /** The simulated fabric and {@code Simulation}, for tests that step a clock or inject faults. */
  public static Option testkit() {
    return bundles("io.proverb.verbs-testkit", "io.proverb.testkit");
  }

  /**
   * Installs and starts bundles. Inside the test, the framework property with a bundle's symbolic
   * name holds the URL of its jar, from which to install or update it again.
   *
   * @throws IllegalArgumentException if one is not a jar on the class path
   */
  public static Option bundles(String... symbolicNames) {
    Map<String, String> jars = jarsOnClassPath();
    List<Option> options = new ArrayList<>();
    for (String name : symbolicNames) {
      String jar = jars.get(name);
      if (jar == null) {
        throw new IllegalArgumentException(
            "no jar on the class path is the bundle %s; add it to the pom, and run under Failsafe. There are %s"
                .formatted(name, jars.keySet()));
      }
      options.add(url(jar));
      options.add(frameworkProperty(name).value(jar));
    }
    return composite(options.toArray(Option[]::new));
  }

  private static Map<String, String> jarsOnClassPath() {
    Map<String, String> jars = new TreeMap<>();
    ClassLoader loader = ProverbOptions.class.getClassLoader();
    for (URL manifest : loader.resources(JarFile.MANIFEST_NAME).toList()) {
      try (InputStream content = manifest.openStream()) {
        String name =
            new Manifest(content).getMainAttributes().getValue(Constants.BUNDLE_SYMBOLICNAME);
        if (name != null && manifest.getProtocol().equals("jar")) {
          jars.putIfAbsent(
              name.replaceFirst(";.*", ""), manifest.getPath().replaceFirst("!/.*", ""));
        }
      } catch (IOException e) {
        throw new UncheckedIOException("cannot read " + manifest, e);
      }
    }
    return jars;
  }
}
