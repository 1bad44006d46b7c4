package io.proverb.reliability;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.proverb.ByteStream;
import io.proverb.Listener;
import io.proverb.Proverb;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** Real threads that sleep in SMC-R's calls on {@code shm}, against all that must wake them. */
@ParameterizedClass
@CsvSource({"SMCR_SHM,false", "SMCR_SHM,true", "SMCR_WR,false", "SMCR_WR,true"})
class SleepingTest {
  private static final int ROUNDS = 20;

  @Parameter(0)
  private Route route;

  @Parameter(1)
  private boolean virtual;

  private Proverb proverb;
  private Listener<ByteStream> listener;
  private ByteStream near;
  private ByteStream far;
  private Thread thread;

  @BeforeEach
  void listen() throws IOException {
    proverb = Proverb.open(Map.of("wait", "block", "dispatchers", "2", "jmx", "false"));
    listener = proverb.listenStreams(route.uri(0, route.smallBuffers()));
  }

  @AfterEach
  void closeInstance() {
    near.abort();
    far.abort();
    proverb.close();
  }

  private void connect() throws IOException {
    near = (ByteStream) route.connect(proverb, listener.address().getPort());
    far = listener.accept();
  }

  private <T> FutureTask<T> start(Callable<T> call) {
    var task = new FutureTask<>(call);
    thread = (virtual ? Thread.ofVirtual() : Thread.ofPlatform().daemon()).start(task);
    return task;
  }

  /** Each round strikes a little later, so that some meet the call awake and some asleep. */
  private void assertEndsIn(Class<?> error, boolean reads, Consumer<Thread> strike)
      throws IOException, InterruptedException, TimeoutException {
    for (int round = 0; round < ROUNDS; round++) {
      connect();
      ByteStream stream = near;
      var call =
          start(
              () ->
                  reads
                      ? stream.read(ByteBuffer.allocate(1))
                      : stream.write(ByteBuffer.allocate(100_000)));
      thread.join(Duration.ofNanos(round * 20_000L));

      strike.accept(thread);

      var ended = assertThrows(ExecutionException.class, () -> call.get(30, TimeUnit.SECONDS));
      assertInstanceOf(error, ended.getCause());
      near.abort();
      far.abort();
    }
  }

  @Test
  void shouldWakeOnCloseFromAnotherThread() throws Exception {
    assertEndsIn(ClosedChannelException.class, true, _ -> near.close());
    assertEndsIn(ClosedChannelException.class, false, _ -> near.abort());
  }

  @Test
  void shouldWakeOnPeersAbort() throws Exception {
    assertEndsIn(SocketException.class, true, _ -> far.abort());
    assertEndsIn(SocketException.class, false, _ -> far.abort());
  }

  @Test
  void shouldWakeOnInterrupt() throws Exception {
    assertEndsIn(InterruptedIOException.class, true, Thread::interrupt);
    assertEndsIn(InterruptedIOException.class, false, Thread::interrupt);
  }

  @Test
  void shouldTimeOutAndThenGoOn() throws Exception {
    connect();
    var one = ByteBuffer.allocate(1);
    var call = start(() -> near.read(one, Duration.ofMillis(5)));

    var ended = assertThrows(ExecutionException.class, () -> call.get(30, TimeUnit.SECONDS));

    assertInstanceOf(SocketTimeoutException.class, ended.getCause());
    far.write(ByteBuffer.allocate(1));
    assertEquals(1, near.read(one, Duration.ofSeconds(30)));
  }

  @Test
  void shouldLoseNoWakeUpInManyRoundTrips() throws Exception {
    connect();
    var echo = start(() -> bounce(far));
    var caller = start(() -> near.write(ByteBuffer.allocate(1)) * bounce(near));

    assertEquals(1000, caller.get(60, TimeUnit.SECONDS));
    assertEquals(1000, echo.get(60, TimeUnit.SECONDS));
  }

  private static int bounce(ByteStream stream) throws IOException {
    var one = ByteBuffer.allocate(1);
    int count = 0;
    while (count < 1000) {
      count += stream.read(one.clear());
      stream.write(one.flip());
    }
    return count;
  }
}
