package io.proverb.disni;

import com.ibm.disni.verbs.impl.NativeDispatcher;
import io.proverb.verbs.VerbsException;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Loads libdisni, and explains its failures, which come only as text. */
final class Library {
  private static @Nullable NativeDispatcher loaded;

  private Library() {}

  static synchronized NativeDispatcher load() throws VerbsException {
    if (loaded == null) {
      loadNative();
      try {
        Constructor<NativeDispatcher> constructor = NativeDispatcher.class.getDeclaredConstructor();
        constructor.setAccessible(true);
        loaded = constructor.newInstance();
      } catch (ReflectiveOperationException
          | UnsatisfiedLinkError
          | ExceptionInInitializerError e) {
        throw unavailable(
            "DiSNI 2.1 rejects this libdisni ("
                + Objects.requireNonNullElse(e.getCause(), e)
                + "); build the same version");
      }
    }
    return loaded;
  }

  /** DiSNI does this in a static initialiser, which can say only once why it failed. */
  @SuppressWarnings("restricted")
  private static void loadNative() throws VerbsException {
    String path = System.getProperty("java.library.path", "");
    if (Pattern.compile(File.pathSeparator)
        .splitAsStream(path)
        .noneMatch(folder -> new File(folder, "libdisni.so").isFile())) {
      throw unavailable(
          "libdisni.so is not on java.library.path ("
              + path
              + "); build it as github.com/zrlio/disni describes and give its folder in -Djava.library.path, or use provider=ibverbs");
    }
    try {
      System.loadLibrary("disni");
    } catch (UnsatisfiedLinkError e) {
      throw unavailable(
          "cannot load libdisni ("
              + e.getMessage()
              + "); it needs libibverbs and librdmacm, and a JVM can load it only once");
    } catch (IllegalCallerException e) {
      throw unavailable(
          "the JVM denies native access; start it with --enable-native-access=ALL-UNNAMED");
    }
  }

  static VerbsException unavailable(String message) {
    return new VerbsException(VerbsException.Reason.UNAVAILABLE, message);
  }

  /** {@code attempt} completes "cannot". */
  static VerbsException failure(
      VerbsException.Reason reason, String attempt, IOException cause, String remedy) {
    return new VerbsException(
        reason, "cannot %s (%s); %s".formatted(attempt, text(cause), remedy), cause);
  }

  static String text(IOException cause) {
    return String.valueOf(cause.getMessage()).replaceFirst("^j2c:+\\w+: ", "").strip();
  }
}
