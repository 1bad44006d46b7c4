package io.proverb.smbdirect;

import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import io.proverb.MessageConnection;
import io.proverb.Proverb;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Rule R9, over shared memory, because the simulated fabric allocates for every request. */
class AllocationTest {
  private static final int FRAGMENTS_PER_MESSAGE = 10;
  private static final int MESSAGES_PER_ROUND = 10_000;

  @Test
  void r9ShouldAllocateNothingPerFragment() throws IOException {
    String settings = "?provider=shm&max-send-size=128";
    try (Proverb proverb = Proverb.open(Map.of("dispatchers", "1"));
        var listener = proverb.listenMessages("smbdirect://127.0.0.1:0" + settings);
        var client = proverb.connectMessages(listener.uri());
        var server = listener.accept()) {
      ByteBuffer message = ByteBuffer.allocateDirect(104 * FRAGMENTS_PER_MESSAGE);
      var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();

      // This thread does the work of both ends. Warming up and sleeping allocate, so the best of
      // several rounds counts.
      long least = Long.MAX_VALUE;
      for (int round = 0; round < 10 || (least >= MESSAGES_PER_ROUND && round < 100); round++) {
        long before = threads.getCurrentThreadAllocatedBytes();
        move(client, server, message, MESSAGES_PER_ROUND);
        least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
      }

      assertTrue(client.status().counter("sends") >= 1_000_000);
      assertTrue(least < MESSAGES_PER_ROUND, least + " bytes in the best round");
    }
  }

  private static void move(
      MessageConnection from, MessageConnection to, ByteBuffer message, int count)
      throws IOException {
    for (int i = 0; i < count; i++) {
      from.send(message.clear());
      to.receive(message.clear());
    }
  }
}
