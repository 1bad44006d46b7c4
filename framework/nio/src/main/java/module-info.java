/** Selectors and socket channels over Proverb streams. */
module io.proverb.nio {
  requires transitive io.proverb.sockets;

  exports io.proverb.nio;
}
