package io.proverb.nio.select;

import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;

/**
 * Sees to it that a channel of another provider gives up its descriptor. Closed while it is
 * registered, such a channel waits for its last key to go, and notices that only in a selector of
 * its own provider. So it keeps a key there that outlives ours.
 */
final class ForeignCloser {
  private final Selector selector;
  private final SelectionKey key;

  ForeignCloser(SelectableChannel channel) throws IOException {
    selector = channel.provider().openSelector();
    try {
      key = channel.register(selector, 0);
    } catch (IOException | RuntimeException e) {
      selector.close();
      throw e;
    }
  }

  void cancel() {
    key.cancel();
  }

  void close() throws IOException {
    selector.close();
  }
}
