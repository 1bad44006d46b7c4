/** {@code java.net} sockets and socket factories over Proverb streams. */
@SuppressWarnings("module") // The Netty module is built after this one.
module io.proverb.sockets {
  requires transitive io.proverb;
  requires static transitive org.jspecify;

  exports io.proverb.sockets;
  exports io.proverb.sockets.internal to
      io.proverb.netty;
}
