package io.proverb.sockets;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.proverb.Proverb;
import java.io.IOException;
import java.lang.Thread.State;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import javax.net.ServerSocketFactory;
import javax.net.SocketFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs each test of a subclass on the JDK's own sockets, and on ours over each stream protocol. */
@ParameterizedClass
@CsvSource({"jdk, 1", "smc-r, 1", "smc-r, 4", "tcp, 4"})
abstract class SocketPairs {
  static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private static Proverb clientSide;
  private static Proverb serverSide;

  @Parameter(0)
  String kind;

  @Parameter(1)
  String shards;

  SocketFactory sockets;
  ServerSocketFactory serverSockets;
  @AutoClose ServerSocket listener;
  @AutoClose Socket client;
  @AutoClose Socket server;

  @BeforeParameterizedClassInvocation
  static void open(String unusedKind, String shards) {
    clientSide = Proverb.open(Map.of("dispatchers", shards));
    serverSide = Proverb.open(Map.of("dispatchers", shards));
  }

  @AfterParameterizedClassInvocation
  static void close() {
    clientSide.close();
    serverSide.close();
  }

  @BeforeEach
  void connect() throws IOException {
    boolean jdk = kind.equals("jdk");
    sockets =
        jdk
            ? SocketFactory.getDefault()
            : new ProverbSocketFactory(StreamProfile.of(clientSide, kind));
    serverSockets =
        jdk
            ? ServerSocketFactory.getDefault()
            : new ProverbServerSocketFactory(StreamProfile.of(serverSide, kind));
    listener = serverSockets.createServerSocket(0, 0, LOOPBACK);
    client = sockets.createSocket("localhost", listener.getLocalPort());
    server = listener.accept();
    assertPath(client);
    assertPath(server);
  }

  void assertPath(Socket socket) {
    assertEquals(
        kind, socket instanceof ProverbSocket ours ? ours.path().orElseThrow().protocol() : "jdk");
  }

  /** A call on another thread. */
  record Background<T>(Thread thread, FutureTask<T> task) {
    T result() throws Exception {
      return task.get();
    }

    Throwable failure() {
      return assertThrows(ExecutionException.class, task::get).getCause();
    }
  }

  static <T> Background<T> start(Thread.Builder builder, Callable<T> call) {
    var task = new FutureTask<>(call);
    return new Background<>(builder.start(task), task);
  }

  /** Starts a call, and returns once it waits, whether parked or in the kernel. */
  static <T> Background<T> blocked(Thread.Builder builder, Callable<T> call)
      throws InterruptedException {
    Background<T> background = start(builder, call);
    while (!waits(background.thread())) {
      assertFalse(background.task().isDone(), "the call did not wait");
      Thread.sleep(1);
    }
    return background;
  }

  private static boolean waits(Thread thread) {
    StackTraceElement[] stack = thread.getStackTrace();
    State state = thread.getState();
    return state == State.WAITING
        || state == State.TIMED_WAITING
        || (stack.length > 0
            && stack[0].isNativeMethod()
            && stack[0].getClassName().startsWith("sun.nio.ch"))
        || Stream.of(stack)
            .anyMatch(frame -> frame.getMethodName().matches("awaitReadable|awaitWritable"));
  }

  static byte[] random(int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    return bytes;
  }
}
