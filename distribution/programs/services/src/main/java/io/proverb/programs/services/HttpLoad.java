package io.proverb.programs.services;

import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.proverb.programs.Load;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A minimal HTTP client: one blocking connection, or many in a selector, each with one GET out. */
public final class HttpLoad {
  private static final byte[] REQUEST = "GET / HTTP/1.1\r\nHost: h\r\n\r\n".getBytes(US_ASCII);

  private final InetSocketAddress server;
  private final ByteBuffer request = ByteBuffer.allocateDirect(REQUEST.length).put(REQUEST);
  private final ByteBuffer reply = ByteBuffer.allocateDirect(4096);

  private HttpLoad(int port) {
    server = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
  }

  /** Takes the server's port. */
  public static void main(String[] arguments) {
    var load = new HttpLoad(Integer.parseInt(arguments[0]));
    Load.serve(Map.of("1", load::one, "32", load.many(32), "1000", load.many(1000)));
  }

  private SocketChannel connect() throws IOException {
    return SocketChannel.open(server).setOption(StandardSocketOptions.TCP_NODELAY, true);
  }

  private void ask(SocketChannel channel) throws IOException {
    if (channel.write(request.clear()) != REQUEST.length) {
      throw new IOException("a request did not fit");
    }
  }

  /** Reads once, and says whether that brought the body's end, "o\n". */
  private boolean isAnswered(SocketChannel channel) throws IOException {
    int count = channel.read(reply.clear());
    if (count < 0) {
      throw new EOFException();
    }
    return count > 1 && reply.get(count - 2) == 'o' && reply.get(count - 1) == '\n';
  }

  private double one(long endNs) throws Exception {
    try (SocketChannel channel = connect()) {
      return Load.median(
              () -> {
                ask(channel);
                long reads = 1;
                while (!isAnswered(channel)) {
                  reads++;
                }
                return reads;
              })
          .run(endNs);
    }
  }

  /** The connections are made for the first run, and kept. */
  private Load.Drill many(int count) {
    List<Selector> opened = new ArrayList<>();
    return endNs -> {
      long lengthNs = endNs - System.nanoTime();
      if (opened.isEmpty()) {
        opened.add(Selector.open());
        for (int i = 0; i < count; i++) {
          connect().configureBlocking(false).register(opened.getFirst(), OP_READ);
        }
      }
      return rate(opened.getFirst(), lengthNs);
    };
  }

  private double rate(Selector selector, long lengthNs) throws IOException {
    long startNs = System.nanoTime();
    for (SelectionKey key : selector.keys()) {
      ask((SocketChannel) key.channel());
    }
    long answered = 0;
    for (int out = selector.keys().size(); out > 0; selector.selectedKeys().clear()) {
      selector.select();
      boolean goesOn = System.nanoTime() - startNs < lengthNs;
      for (SelectionKey key : selector.selectedKeys()) {
        var channel = (SocketChannel) key.channel();
        if (isAnswered(channel)) {
          answered++;
          if (goesOn) {
            ask(channel);
          } else {
            out--;
          }
        }
      }
    }
    return answered * 1e9 / (System.nanoTime() - startNs);
  }
}
