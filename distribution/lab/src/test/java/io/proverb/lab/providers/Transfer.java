package io.proverb.lab.providers;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.lab.Job;
import io.proverb.lab.Lab;
import io.proverb.lab.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Random;
import java.util.regex.Pattern;

/** One end of {@code proverb send} and {@code proverb receive}. */
record Transfer(Node node, String command, String query, String expectedPath) {
  private static final int FILE_BYTES = 1_500_001;

  /** An end that names its provider, and must report that path. */
  static Transfer over(Node node, String provider, String device) {
    return new Transfer(
        node,
        "proverb",
        "provider=" + provider,
        provider + (device.isEmpty() ? "" : " (" + device + ")"));
  }

  /** Sends a file to the other end, and checks the copy and the path that each end reports. */
  void sendTo(Transfer receiver, String scheme, int port) throws IOException {
    byte[] content = new byte[FILE_BYTES];
    new Random(port).nextBytes(content);
    Files.write(Lab.directory().resolve("original"), content);

    String uri = "'%s://%s:%d".formatted(scheme, receiver.node.address(), port);
    Job receiving =
        receiver.node.start(receiver.command + " receive " + uri + receiver.suffix() + "' copy");
    receiving.await("^listening on");
    String sent = node.run(command + " send original " + uri + suffix() + "'");
    String received = receiving.succeed();

    assertArrayEquals(content, Files.readAllBytes(Lab.directory().resolve("copy")));
    assertPath(sent, "sent", scheme);
    receiver.assertPath(received, "received", scheme);
  }

  private String suffix() {
    return query.isEmpty() ? "" : "?" + query;
  }

  private void assertPath(String output, String verb, String scheme) {
    String line =
        "(?m)^%s %d bytes .* %s v\\S+ over %s"
            .formatted(verb, FILE_BYTES, scheme, Pattern.quote(expectedPath));
    assertTrue(Pattern.compile(line).matcher(output).find(), output);
  }
}
