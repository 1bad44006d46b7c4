package io.proverb.verbs;

/**
 * Has the system run a sleeping thread as soon as it is woken, though every processor is busy. Any
 * platform thread may use it, from outside a reactor. It never fails: at worst it does nothing.
 */
public interface WakeUpBoost {
  /** Called by a thread that is about to sleep. */
  void begin();

  /** Called by that thread once it has woken, which is then scheduled as it was before. */
  void end();
}
