package io.proverb.core.status;

import java.util.HashMap;
import java.util.Map;

/** Keeps the words that plugins choose for labels few, short and printable. Not thread-safe. */
final class LabelValues {
  static final int MAX_VALUES = 128;

  private static final int MAX_LENGTH = 64;

  private final Map<String, String> admitted = new HashMap<>();

  /** The label for a word, which is the same every time. */
  String of(String word) {
    return admitted.size() < MAX_VALUES
        ? admitted.computeIfAbsent(
            word, _ -> Printable.of(word.substring(0, Math.min(word.length(), MAX_LENGTH))))
        : admitted.getOrDefault(word, "other");
  }
}
