package io.proverb.osgi;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Keeps text from files and bundles on one line of the log, and out of a terminal's controls. */
final class Printable {
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

  private Printable() {}

  static String of(@Nullable Object value) {
    return CONTROL
        .matcher(String.valueOf(value))
        .replaceAll(
            found ->
                Matcher.quoteReplacement("\\u" + "%04x".formatted(found.group().codePointAt(0))));
  }
}
