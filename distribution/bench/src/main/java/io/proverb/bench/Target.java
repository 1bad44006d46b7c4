package io.proverb.bench;

import java.util.List;

/** The verdict on one {@link Goal}. */
record Target(
    String subject, String measure, double value, boolean atMost, double bound, boolean met) {
  /** The targets for which both sides were run. */
  static List<Target> judge(Results results) {
    return results.cases().stream()
        .flatMap(subject -> Goal.of(subject).stream())
        .map(goal -> judge(goal, goal.value().applyAsDouble(results)))
        .filter(target -> !Double.isNaN(target.value))
        .toList();
  }

  private static Target judge(Goal goal, double value) {
    return new Target(
        goal.subject().peer() + " " + goal.subject().title(),
        goal.measure(),
        value,
        goal.atMost(),
        goal.bound(),
        goal.atMost() ? value <= goal.bound() : value >= goal.bound());
  }
}
