package io.proverb.example;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.BufferDescriptor;
import io.proverb.ByteStream;
import io.proverb.DirectBuffer;
import io.proverb.Listener;
import io.proverb.MessageConnection;
import io.proverb.Proverb;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The guide shows only code that compiles, and that code works. */
class GuideTest {
  private final Proverb proverb = Proverb.open();
  private final ExecutorService threads = Executors.newCachedThreadPool();

  @AfterEach
  void close() {
    proverb.close();
    threads.close();
  }

  private static String withoutSpace(String code) {
    return code.replaceAll("\\s+", "");
  }

  @Test
  void shouldShowOnlyCodeThatIsCompiled() throws IOException {
    String source =
        withoutSpace(Files.readString(Path.of("src/main/java/io/proverb/example/Guide.java")));
    List<String> snippets =
        Pattern.compile("(?s)```java\n(.*?)```")
            .matcher(Files.readString(Path.of("../../../docs/api.md")))
            .results()
            .map(found -> found.group(1))
            .toList();

    assertFalse(snippets.isEmpty());
    snippets.forEach(snippet -> assertTrue(source.contains(withoutSpace(snippet)), snippet));
  }

  @Test
  void shouldSendAFileAndReadInPlace(@TempDir Path folder) throws Exception {
    try (Listener<ByteStream> listener =
            proverb.listenStreams("smc-r://127.0.0.1:0?fallback=false");
        FileChannel file =
            FileChannel.open(Files.write(folder.resolve("file"), new byte[] {3, 4}))) {
      Future<byte[]> served =
          threads.submit(
              () -> {
                ByteStream stream = listener.accept();
                var received = new ByteArrayOutputStream();
                for (int count = 0; count >= 0; ) {
                  count =
                      Guide.inPlace(
                          stream,
                          bytes -> received.writeBytes(bytes.toArray(ValueLayout.JAVA_BYTE)));
                }
                stream.write(ByteBuffer.wrap(new byte[] {9}));
                Guide.closing(stream);
                return received.toByteArray();
              });
      ByteBuffer reply = ByteBuffer.allocate(1);

      Guide.streams(
          proverb,
          listener.uri(),
          ByteBuffer.wrap(new byte[] {1}),
          ByteBuffer.wrap(new byte[] {2}),
          file,
          reply);

      assertArrayEquals(new byte[] {1, 2, 3, 4}, served.get());
      assertEquals(9, reply.get(0));
    }
  }

  @Test
  void shouldPlaceDataAndEchoMessages() throws Exception {
    try (Listener<MessageConnection> listener =
        proverb.listenMessages("smbdirect://127.0.0.1:0?provider=shm")) {
      Future<MessageConnection> served =
          threads.submit(
              () -> {
                try (MessageConnection connection = listener.accept();
                    DirectBuffer data = connection.allocate(2)) {
                  ByteBuffer request = ByteBuffer.allocate(BufferDescriptor.BYTES);
                  connection.receive(request);
                  data.memory().fill((byte) 7);
                  Guide.place(connection, request.flip(), data, 2);
                  Guide.messages(connection);
                  return connection;
                }
              });
      try (MessageConnection client = proverb.connectMessages(listener.uri())) {
        assertArrayEquals(new byte[] {7, 7}, Guide.grant(client, 2));
        client.send(ByteBuffer.allocate(5));
        assertEquals(5, client.receive(ByteBuffer.allocate(8)));
      }
      assertFalse(served.get().isOpen());
    }
  }

  @Test
  void shouldServeStreamsFromOneLoop() throws IOException {
    try (Listener<ByteStream> listener =
            proverb.listenStreams("smc-r://127.0.0.1:0?fallback=false");
        ByteStream first = proverb.connectStream(listener.uri());
        ByteStream second = proverb.connectStream(listener.uri())) {
      first.write(ByteBuffer.allocate(2));
      second.write(ByteBuffer.allocate(3));
      var received = new AtomicInteger();

      Guide.loop(
          proverb,
          listener,
          bytes -> received.addAndGet(bytes.remaining()),
          () -> received.get() < 5);

      assertEquals(5, received.get());
    }
  }
}
