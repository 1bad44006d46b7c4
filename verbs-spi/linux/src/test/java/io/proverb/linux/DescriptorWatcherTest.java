package io.proverb.linux;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.verbs.VerbsException;
import io.proverb.verbs.testkit.TestReactor;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(value = OS.LINUX, disabledReason = "makes Linux system calls")
class DescriptorWatcherTest {
  private final TestReactor reactor = new TestReactor();
  private final MemorySegment one = Arena.ofAuto().allocateFrom(JAVA_LONG, 1);
  private final int event = (int) Syscall.EVENTFD2.call(0, Syscall.O_NONBLOCK);
  private final List<Thread> calls = new ArrayList<>();

  @AfterEach
  void close() {
    Syscall.close(event);
    reactor.close();
  }

  private int callsInOneTurn() {
    calls.clear();
    reactor.runOnce(0);
    return calls.size();
  }

  @Test
  void shouldReportInTheReactorsThreadWhileReadableAndNotPaused() throws VerbsException {
    try (var watcher = new DescriptorWatcher(reactor, true)) {
      var watch = watcher.watch(event, () -> calls.add(Thread.currentThread()));
      assertEquals(0, callsInOneTurn());

      Syscall.WRITE.call(event, one.address(), Long.BYTES);
      assertEquals(1, callsInOneTurn());
      assertSame(Thread.currentThread(), calls.getFirst());
      assertEquals(1, callsInOneTurn());

      watch.pause();
      assertEquals(0, callsInOneTurn());
      watch.resume();
      assertEquals(1, callsInOneTurn());
      watch.cancel();
      watch.resume();
      assertEquals(0, callsInOneTurn());
    }
  }

  @Test
  void shouldCloseItsCopyAndLeaveTheOriginal() throws VerbsException {
    NativeChannel channel = NativeChannel.open(reactor, event);
    channel.watch(() -> calls.add(Thread.currentThread()));
    Syscall.WRITE.call(channel.descriptor(), one.address(), Long.BYTES);
    assertEquals(1, callsInOneTurn());

    channel.close();

    assertEquals(0, callsInOneTurn());
    assertFalse(Syscall.WRITE.attempt(channel.descriptor(), one.address(), Long.BYTES, 0));
    assertEquals(Long.BYTES, Syscall.READ.call(event, one.address(), Long.BYTES));
  }

  @Test
  void shouldGiveTheSystemsWordsForAnError() throws VerbsException {
    try (var watcher = new DescriptorWatcher(reactor, true)) {
      var e = assertThrows(VerbsException.class, () -> watcher.watch(-1, () -> {}));
      assertEquals("cannot watch a descriptor: " + Errno.text(Errno.EBADF), e.getMessage());
      assertFalse(Errno.text(Errno.EBADF).isEmpty());
    }
  }

  @Test
  void shouldNameTheFlagForAModuleThatIsDeniedNativeAccess() {
    Native.Downcalls denied =
        (_, _) -> {
          throw new IllegalCallerException();
        };
    var e = assertThrows(VerbsException.class, () -> Native.link("some.module", denied));
    assertTrue(e.getMessage().contains("=some.module on the module path"), e.getMessage());
  }
}
