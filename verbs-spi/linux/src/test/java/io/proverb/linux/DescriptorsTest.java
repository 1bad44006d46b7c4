package io.proverb.linux;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import jdk.net.ExtendedSocketOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Descriptors are found while other threads open and close theirs. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "reads /proc")
class DescriptorsTest {
  @Test
  void shouldFindEachThreadsOwnSocket() throws Exception {
    try (ExecutorService threads = Executors.newFixedThreadPool(4)) {
      List<Callable<Void>> work =
          IntStream.range(0, 4).<Callable<Void>>mapToObj(n -> () -> findMany(1000 + n)).toList();
      for (Future<Void> result : threads.invokeAll(work)) {
        result.get();
      }
    }
  }

  private static Void findMany(int ownValue) throws IOException {
    for (int round = 0; round < 100; round++) {
      int likely = round % 2 == 0 ? Descriptors.next() : 0;
      try (var channel = round % 3 == 0 ? ServerSocketChannel.open() : SocketChannel.open()) {
        channel.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, ownValue);
        assertEquals(ownValue, Descriptors.keepIdle(Descriptors.find(channel, likely)));
      }
    }
    return null;
  }
}
