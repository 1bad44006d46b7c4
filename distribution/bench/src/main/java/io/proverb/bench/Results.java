package io.proverb.bench;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Every case's samples, in the order of the rounds. */
final class Results {
  private final Map<Case, List<Sample>> samples = new LinkedHashMap<>();

  void add(Case subject, Sample sample) {
    samples.computeIfAbsent(subject, _ -> new ArrayList<>()).add(sample);
  }

  Set<Case> cases() {
    return samples.keySet();
  }

  List<Sample> of(Case subject) {
    return samples.getOrDefault(subject, List.of());
  }

  /** The median over the rounds, or NaN. */
  double median(Case subject, ToDoubleFunction<Sample> value) {
    return median(of(subject).stream().mapToDouble(value));
  }

  /** The median of the rounds' own ratios of one case's value to another's, or NaN. */
  double ratio(Case subject, Case other, ToDoubleFunction<Sample> value) {
    List<Sample> ours = of(subject);
    List<Sample> theirs = of(other);
    return median(
        IntStream.range(0, Math.min(ours.size(), theirs.size()))
            .mapToDouble(
                i -> value.applyAsDouble(ours.get(i)) / value.applyAsDouble(theirs.get(i))));
  }

  private static double median(DoubleStream values) {
    double[] sorted = values.sorted().toArray();
    int count = sorted.length;
    return count == 0 ? Sample.NONE : (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
  }
}
