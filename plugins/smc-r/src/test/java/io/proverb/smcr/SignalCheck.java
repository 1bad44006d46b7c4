package io.proverb.smcr;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.plugin.ConcurrentStream;
import io.proverb.plugin.Endpoint;
import io.proverb.plugin.LendingStream;
import io.proverb.plugin.Loan;
import io.proverb.plugin.Metrics;
import io.proverb.plugin.Scope;
import io.proverb.plugin.TcpLink;
import io.proverb.plugin.TcpProtocol;
import io.proverb.plugin.Transport;
import io.proverb.settings.Setting;
import io.proverb.settings.Settings;
import io.proverb.verbs.Device;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Stands between the plugin and the framework, and fails a read or write that gets further than the
 * last one did with no signal in between. A caller that waits would have slept through it. With
 * shared cursors a signal takes time, so {@link Sleepers} checks for it once all is at rest.
 */
record SignalCheck(TcpProtocol checked, Sleepers sleepers) implements TcpProtocol {
  @Override
  public String scheme() {
    return checked.scheme();
  }

  @Override
  public boolean isStream() {
    return true;
  }

  @Override
  public List<Setting<?>> settings() {
    return checked.settings();
  }

  @Override
  public Engine start(Scope scope) {
    Engine engine = checked.start(scope);
    return new Engine() {
      @Override
      public void connect(Endpoint endpoint, TcpLink link) throws IOException {
        engine.connect(new Between(endpoint, sleepers), link);
      }

      @Override
      public void accept(Endpoint endpoint, TcpLink link) throws IOException {
        engine.accept(new Between(endpoint, sleepers), link);
      }

      @Override
      public void retire() {
        engine.retire();
      }
    };
  }

  /** The streams with shared cursors of one simulation. */
  static final class Sleepers {
    private final Set<Shared> open = new LinkedHashSet<>();
    private boolean selecting;

    /** Has every read or write that gets nowhere ask for a signal, as a selector would. */
    void select() {
      selecting = true;
    }

    void assertNoneOverslept() {
      for (Shared one : open) {
        assertFalse(one.between.readerAsleep && one.isReadable(), "a waiting reader was not woken");
        assertFalse(one.between.writerAsleep && one.isWritable(), "a waiting writer was not woken");
      }
    }
  }

  private static final class Between implements Endpoint {
    private final Endpoint endpoint;
    private final Sleepers sleepers;
    private boolean readerAsleep;
    private boolean writerAsleep;

    Between(Endpoint endpoint, Sleepers sleepers) {
      this.endpoint = endpoint;
      this.sleepers = sleepers;
    }

    @Override
    public void signalReadable() {
      readerAsleep = false;
      endpoint.signalReadable();
    }

    @Override
    public void signalWritable() {
      writerAsleep = false;
      endpoint.signalWritable();
    }

    @Override
    public void establish(
        Transport established, Device device, String version, Map<String, String> negotiated) {
      Transport checked =
          established instanceof ConcurrentStream concurrent
              ? new Shared(this, concurrent)
              : new Messaged(this, (LendingStream) established);
      endpoint.establish(checked, device, version, negotiated);
    }

    @Override
    public Settings settings() {
      return endpoint.settings();
    }

    @Override
    public Scope scope() {
      return endpoint.scope();
    }

    @Override
    public Metrics metrics() {
      return endpoint.metrics();
    }

    @Override
    public void note(String text) {
      endpoint.note(text);
    }

    @Override
    public void signalInvalidated(int remoteKey) {
      endpoint.signalInvalidated(remoteKey);
    }

    @Override
    public void signalDelivered() {
      endpoint.signalDelivered();
    }

    @Override
    public void enter(Runnable action) {
      endpoint.enter(action);
    }

    @Override
    public void finish() {
      endpoint.finish();
    }

    @Override
    public void fail(IOException cause) {
      endpoint.fail(cause);
    }
  }

  /** Passes on the calls that need no check. */
  private abstract static class Forwarding<T extends LendingStream> implements LendingStream {
    final Between between;
    final T stream;

    Forwarding(Between between, T stream) {
      this.between = between;
      this.stream = stream;
    }

    @Override
    public int available() {
      return stream.available();
    }

    @Override
    public void consume(int count) {
      stream.consume(count);
    }

    @Override
    public void commit(int count) throws IOException {
      stream.commit(count);
    }

    @Override
    public boolean isWritable() {
      return stream.isWritable();
    }

    @Override
    public void shutdownOutput() throws IOException {
      stream.shutdownOutput();
    }

    @Override
    public void close() {
      stream.close();
    }

    @Override
    public void abort() {
      stream.abort();
    }

    @Override
    public long undelivered() {
      return stream.undelivered();
    }
  }

  private static final class Messaged extends Forwarding<LendingStream> {
    private interface Call {
      int run() throws IOException;
    }

    Messaged(Between between, LendingStream stream) {
      super(between, stream);
    }

    @Override
    public int read(MemorySegment target, long offset, int length) throws IOException {
      return checkRead(() -> stream.read(target, offset, length));
    }

    @Override
    public int lendReadable(Loan loan) throws IOException {
      return checkRead(() -> stream.lendReadable(loan));
    }

    private int checkRead(Call call) throws IOException {
      int count = -1;
      try {
        count = call.run();
        return count;
      } finally {
        assertTrue(count == 0 || !between.readerAsleep, "a waiting reader was not woken");
        between.readerAsleep = count == 0;
      }
    }

    @Override
    public int write(MemorySegment source, long offset, int length) throws IOException {
      return checkWrite(() -> stream.write(source, offset, length), length);
    }

    @Override
    public int lendWritable(Loan loan, int wanted) throws IOException {
      return checkWrite(() -> stream.lendWritable(loan, wanted), 1);
    }

    private int checkWrite(Call call, int enough) throws IOException {
      int count = enough;
      try {
        count = call.run();
        return count;
      } finally {
        assertTrue(count == 0 || !between.writerAsleep, "a waiting writer was not woken");
        between.writerAsleep = count < enough;
      }
    }
  }

  private static final class Shared extends Forwarding<ConcurrentStream>
      implements ConcurrentStream {
    Shared(Between between, ConcurrentStream stream) {
      super(between, stream);
      between.sleepers.open.add(this);
      between.scope().onClose(() -> between.sleepers.open.remove(this));
    }

    @Override
    public int lendReadable(Loan loan) throws IOException {
      int count = stream.lendReadable(loan);
      if (count == 0 && between.sleepers.selecting) {
        requestReadableSignal();
      }
      return count;
    }

    @Override
    public int lendWritable(Loan loan, int wanted) throws IOException {
      int count = stream.lendWritable(loan, wanted);
      if (count == 0 && between.sleepers.selecting) {
        requestWritableSignal();
      }
      return count;
    }

    @Override
    public void requestReadableSignal() {
      stream.requestReadableSignal();
      between.readerAsleep = !isReadable();
    }

    @Override
    public void requestWritableSignal() {
      stream.requestWritableSignal();
      between.writerAsleep = !isWritable();
    }

    @Override
    public boolean isReadable() {
      return stream.isReadable();
    }

    @Override
    public void awaitReadable(long timeoutNs) {
      stream.awaitReadable(timeoutNs);
    }

    @Override
    public void awaitWritable(long timeoutNs) {
      stream.awaitWritable(timeoutNs);
    }

    @Override
    public void wakeReader() {
      stream.wakeReader();
    }

    @Override
    public void wakeWriter() {
      stream.wakeWriter();
    }
  }
}
