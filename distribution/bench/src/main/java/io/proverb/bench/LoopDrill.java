package io.proverb.bench;

import io.proverb.EventLoop;
import io.proverb.bench.ProverbCarrier.LoopLink;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** One trial of an event loop at each end, with a request in flight on every connection. */
final class LoopDrill {
  private final Role role;
  private final List<End> ends = new ArrayList<>();
  private int unfinished;

  LoopDrill(Role role) {
    this.role = role;
  }

  Sample roundTrips(Trial trial) throws IOException {
    int connections = trial.subject().connections();
    long each = Math.ceilDiv(trial.operations(), connections);
    try (EventLoop loop = ((ProverbCarrier) role.carrier()).newEventLoop()) {
      while (ends.size() < connections) {
        End end = new End((LoopLink) role.open(), trial.subject().size());
        ends.add(end);
        loop.register(end.link.connection(), end);
      }
      run(loop, each / 4 + 1);
      Meter meter = new Meter();
      meter.start();
      run(loop, each);
      return meter.stop(each * connections);
    } finally {
      ends.forEach(end -> end.link.connection().close());
    }
  }

  private void run(EventLoop loop, long each) throws IOException {
    unfinished = ends.size();
    for (End end : ends) {
      end.begin(each);
    }
    while (unfinished > 0) {
      loop.run(Contestant.PATIENCE);
    }
  }

  private final class End implements EventLoop.Handler {
    private final LoopLink link;
    private final ByteBuffer buffer;
    private long left;

    End(LoopLink link, int size) {
      this.link = link;
      buffer = ByteBuffer.allocateDirect(size);
    }

    void begin(long count) throws IOException {
      left = count;
      if (role.isClient()) {
        link.send(buffer.clear());
        buffer.clear();
      }
      onReadable();
    }

    /** Reads until there is nothing, as edge-triggered events require. */
    @Override
    public void onReadable() {
      try {
        while (left > 0 && receive()) {
          if (--left > 0 || !role.isClient()) {
            link.send(buffer.flip());
          }
          buffer.clear();
          unfinished -= left == 0 ? 1 : 0;
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private boolean receive() throws IOException {
      while (buffer.hasRemaining()) {
        int count = link.tryReceive(buffer);
        if (count < 0) {
          throw new EOFException("the other end stopped early");
        }
        if (count == 0) {
          return false;
        }
      }
      return true;
    }
  }
}
