package io.proverb.smbdirect;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import io.proverb.Connection;
import io.proverb.MessageConnection;
import io.proverb.verbs.LinkType;
import io.proverb.verbs.SuggestedSizes;
import io.proverb.verbs.testkit.PostedRequest;
import io.proverb.verbs.testkit.SetupCall;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How settings, the device and the memory limit decide a connection's sizes. */
class SizingTest extends OnSimulation {
  private static final SuggestedSizes LARGE = new SuggestedSizes(65_536, 32, 0);

  @Test
  void shouldTakeTheDevicesSuggestionsForSettingsLeftAlone() throws IOException {
    host.provider().device().suggestedSizes(LARGE);
    Frames.Response response = accept("", Frames.request(255, MIB, MIB, MIB));
    assertEquals(
        List.of(32, 65_560, 65_560),
        List.of(response.requested(), response.sendSize(), response.receiveSize()));
  }

  @Test
  void shouldPutSettingsAboveSuggestions() throws IOException {
    host.provider().device().suggestedSizes(LARGE);
    Frames.Response response =
        accept(
            "credits=255&max-send-size=1364&max-receive-size=8KiB",
            Frames.request(255, MIB, MIB, MIB));
    assertEquals(
        List.of(255, 1364, 8192),
        List.of(response.granted(), response.sendSize(), response.receiveSize()));
  }

  @Test
  void shouldSuggestNoSendSizeThatWindowsRefuses() throws IOException {
    host.provider().device().suggestedSizes(LARGE);
    assertEquals(8136, connect("").getInt(8));
  }

  @Test
  void shouldSendFromTheCallersMemoryAndRegisterNoSendBuffersWhereInlineIsUnlimited()
      throws IOException {
    host.provider().device().unlimitedInline();
    accept("", Frames.baseline());
    peer.grant(100);
    byte[] message = Frames.pattern(50_000);
    send(connection, message);
    Arrays.fill(message, (byte) 0);

    assertTrue(wire.takePosts().stream().allMatch(PostedRequest::inline));
    assertArrayEquals(Frames.pattern(50_000), Frames.join(peer.take()));
    assertEquals(2, host.provider().regions().size(), "negotiation's region and the receives");
  }

  @Test
  void shouldSendInlineOnlyWhatFitsTheAdapter() throws IOException {
    accept("", Frames.baseline());
    peer.grant(10);
    send(connection, Frames.pattern(40));
    send(connection, Frames.pattern(41));
    assertEquals(
        List.of(true, false), wire.takePosts().stream().map(PostedRequest::inline).toList());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void shouldFitSixteenConnectionsUnderAnEightMiBMemlockLimit(boolean large) throws IOException {
    host.provider()
        .device()
        .lockedBytes(8 * MIB)
        .suggestedSizes(large ? LARGE : SuggestedSizes.NONE);
    List<MessageConnection> accepted = new ArrayList<>();
    for (int i = 0; i < 16; i++) {
      accept("", Frames.request(255, MIB, MIB, MIB));
      peer.sendMessage(Frames.pattern(100_000), 1000);
      assertArrayEquals(Frames.pattern(100_000), receive(connection));
      accepted.add(connection);
    }

    String notes = connection.path().notes().toString();
    assertTrue(notes.contains("to save registered memory"), notes);
    accepted.forEach(Connection::close);
  }

  @Test
  void shouldAskForLessWhenRegistrationIsRefused() throws IOException {
    dial("");
    host.provider().failNth(SetupCall.ALLOCATE, 2);
    assertEquals(159, peer.negotiate(Frames.request(255)).granted());
  }

  @Test
  void shouldAllocateNothingForAMessageThatIsOnlyAnnounced() throws IOException {
    accept("max-fragmented-size=256MiB", Frames.baseline());
    long registered = host.provider().registeredBytes();
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    peer.send(Frames.data(10, 1, 0, 256 * MIB - 8, Frames.pattern(8)));

    assertTrue(threads.getCurrentThreadAllocatedBytes() - before < 16 * MIB);
    assertEquals(8, counter("unread-bytes"));
    assertEquals(registered, host.provider().registeredBytes());
  }

  @Test
  void shouldUsePort445OnlyWhereItIsNoTcpPort() {
    var protocol = new SmbDirect();
    assertEquals(OptionalInt.of(445), protocol.defaultPort(LinkType.ROCE));
    assertEquals(OptionalInt.of(5445), protocol.defaultPort(LinkType.IWARP));
    assertFalse(protocol.allowsAutomatically(LinkType.IWARP, 445));
    assertTrue(protocol.allowsAutomatically(LinkType.INFINIBAND, 445));
  }
}
