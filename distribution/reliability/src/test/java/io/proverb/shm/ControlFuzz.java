package io.proverb.shm;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.proverb.reliability.fuzz.Input;
import io.proverb.shm.control.ControlMessage;
import io.proverb.verbs.VerbsException;

/**
 * Any bytes on a control socket are refused, or decode to a message that encodes and decodes again.
 */
public final class ControlFuzz {
  private ControlFuzz() {}

  public static void run(Input input) throws VerbsException {
    ControlMessage message;
    try {
      message = ControlMessage.decode(input.take(4096));
    } catch (VerbsException e) {
      assertEquals(VerbsException.Reason.PEER_VIOLATION, e.reason());
      return;
    }
    assertEquals(message, ControlMessage.decode(message.encode()));
  }
}
