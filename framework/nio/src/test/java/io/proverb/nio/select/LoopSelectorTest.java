package io.proverb.nio.select;

import static java.nio.channels.SelectionKey.OP_READ;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;

import io.proverb.Proverb;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.spi.AbstractSelectableChannel;
import java.nio.channels.spi.SelectorProvider;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class LoopSelectorTest {
  @Test
  void shouldAskOnlyChannelsThatHadAnEventOrWereReady() throws IOException {
    try (Proverb proverb = Proverb.open();
        var selector = new LoopSelector(SelectorProvider.provider(), proverb.newEventLoop())) {
      var relay = new Relay(proverb);
      List<Counted> channels = Stream.generate(() -> new Counted(relay)).limit(1000).toList();
      for (Counted channel : channels) {
        channel.configureBlocking(false).register(selector, OP_READ);
      }
      assertEquals(0, selector.selectNow());
      channels.forEach(channel -> channel.asked = 0);

      Counted busy = channels.get(500);
      busy.ready = OP_READ;
      busy.watchers.signalAll();

      assertEquals(1, selector.select(key -> assertSame(busy, key.channel())));
      assertEquals(1, selector.selectNow());
      assertEquals(List.of(busy), channels.stream().filter(channel -> channel.asked > 0).toList());
    }
  }

  private static final class Counted extends AbstractSelectableChannel implements Selectable {
    final Watchers watchers;
    int ready;
    int asked;

    Counted(Relay relay) {
      super(SelectorProvider.provider());
      watchers = new Watchers(relay);
    }

    @Override
    public @Nullable SelectableChannel jdkChannel() {
      return null;
    }

    @Override
    public int readyOps(int interest) {
      asked++;
      return ready;
    }

    @Override
    public Watchers watchers() {
      return watchers;
    }

    @Override
    public int validOps() {
      return OP_READ;
    }

    @Override
    protected void implCloseSelectableChannel() {}

    @Override
    protected void implConfigureBlocking(boolean block) {}
  }
}
