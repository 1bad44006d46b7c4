package io.proverb.core.status;

import io.proverb.Status;
import io.proverb.core.shard.Shard;
import io.proverb.core.shard.Signal;
import io.proverb.verbs.Acceptor;
import io.proverb.verbs.Rendezvous;
import io.proverb.verbs.VerbsException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Hands a process's status to another process of the same user, over the rendezvous, so that no
 * network port is needed. The reader asks for one burst of messages at a time, and the writer hangs
 * up after the last. Each instance in a process takes its own number, in place of a port.
 */
public final class StatusExchange {
  private static final int MAX_INSTANCES = 16;
  private static final int BURST = 16;
  private static final byte[] MORE = {1};
  private static final long TIMEOUT_NS = TimeUnit.SECONDS.toNanos(10);

  private StatusExchange() {}

  /**
   * From inside {@code shard}, starts to answer, until the result is closed.
   *
   * @param outside runs {@code status}, which enters every shard in turn
   */
  public static Acceptor publish(
      Shard shard, Rendezvous rendezvous, Executor outside, Supplier<List<Status>> status)
      throws VerbsException {
    for (int instance = 1; ; instance++) {
      try {
        return rendezvous.publish(
            service(ProcessHandle.current().pid()),
            address(instance),
            line -> new Writer(shard, line, outside, status));
      } catch (VerbsException e) {
        if (e.reason() != VerbsException.Reason.ADDRESS_IN_USE || instance == MAX_INSTANCES) {
          throw e;
        }
      }
    }
  }

  /** From inside {@code shard}, reads the status of every instance in a process. */
  public static List<Status> read(Shard shard, Rendezvous rendezvous, long pid) throws IOException {
    List<Status> rows = new ArrayList<>();
    for (int instance = 1; instance <= MAX_INSTANCES; instance++) {
      var reader = new Reader(shard);
      try (Rendezvous.Line line = rendezvous.call(service(pid), address(instance), reader)) {
        for (Status row : StatusCodec.decode(reader.readAll(shard, line, pid))) {
          rows.add(row.kind().equals("process") ? numbered(row, instance) : row);
        }
      } catch (VerbsException e) {
        if (e.reason() != VerbsException.Reason.REFUSED) {
          throw e;
        }
      }
    }
    if (rows.isEmpty()) {
      throw new ConnectException(
          "process "
              + pid
              + " does not report a Proverb status; it must run as this user, in this network namespace,"
              + " with the same rendezvous setting, and have listened or connected");
    }
    return rows;
  }

  private static Status numbered(Status process, int instance) {
    Map<String, String> attributes = new HashMap<>(process.attributes());
    attributes.put("instance", Integer.toString(instance));
    return new Status(process.kind(), process.name(), attributes, process.counters());
  }

  private static String service(long pid) {
    return "stat-" + pid;
  }

  private static InetSocketAddress address(int instance) {
    return new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), instance);
  }

  private static final class Writer implements Rendezvous.LineHandler {
    private final Shard shard;
    private final Rendezvous.Line line;
    private final Executor outside;
    private final Supplier<List<Status>> status;
    private @Nullable ByteBuffer unsent;
    private boolean asked;
    private boolean ended;

    Writer(Shard shard, Rendezvous.Line line, Executor outside, Supplier<List<Status>> status) {
      this.shard = shard;
      this.line = line;
      this.outside = outside;
      this.status = status;
    }

    @Override
    public void onMessage(byte[] message) {
      if (unsent != null) {
        sendBurst(unsent);
      } else if (!asked) {
        asked = true;
        outside.execute(
            () -> {
              ByteBuffer encoded = ByteBuffer.wrap(StatusCodec.encode(status.get()));
              shard.execute(() -> sendBurst(encoded));
            });
      }
    }

    private void sendBurst(ByteBuffer bytes) {
      unsent = bytes;
      for (int i = 0; i < BURST && bytes.hasRemaining() && !ended; i++) {
        byte[] piece = new byte[Math.min(bytes.remaining(), Rendezvous.MAX_MESSAGE)];
        bytes.get(piece);
        line.send(piece);
      }
      if (!bytes.hasRemaining()) {
        onEnded();
      }
    }

    @Override
    public void onEnded() {
      ended = true;
      line.close();
    }
  }

  private static final class Reader implements Rendezvous.LineHandler {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final Signal progress;
    private int due;
    private boolean ended;

    Reader(Shard shard) {
      progress = new Signal(shard);
    }

    byte[] readAll(Shard shard, Rendezvous.Line line, long pid) throws IOException {
      while (!ended) {
        due = BURST;
        line.send(MORE);
        shard.awaitUninterruptibly(progress, () -> ended || due <= 0, TIMEOUT_NS);
        if (!ended && due > 0) {
          throw new SocketTimeoutException(
              "process " + pid + " did not answer within 10s; it may be stopped");
        }
      }
      return bytes.toByteArray();
    }

    @Override
    public void onMessage(byte[] message) {
      bytes.writeBytes(message);
      due--;
      progress.raise();
    }

    @Override
    public void onEnded() {
      ended = true;
      progress.raise();
    }
  }
}
