package io.proverb.shm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.linux.Syscall;
import io.proverb.shm.control.ControlMessage;
import io.proverb.shm.control.UnixSocket;
import io.proverb.shm.memory.HeapLayout;
import io.proverb.shm.memory.Raw;
import io.proverb.shm.memory.SharedFile;
import io.proverb.shm.queue.PeerChannels;
import io.proverb.shm.ring.Ring;
import io.proverb.verbs.Access;
import io.proverb.verbs.CompletionStatus;
import io.proverb.verbs.MemoryWindow;
import io.proverb.verbs.ReceiveRequest;
import io.proverb.verbs.SendRequest;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a faulty peer leaves in shared memory ends connections, and never this process. */
class BadPeerTest extends TwoHosts {
  private void announce(int kind, int length, int detail) {
    sender
        .channel()
        .writer()
        .publish(kind, receiver.queuePair.number(), sender.queuePair.number(), length, detail);
    receiver.poll();
  }

  private long receiversRecord() {
    return right.device.heap().address() + HeapLayout.queuePair(receiver.queuePair.number());
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, Ring.MAX_PAYLOAD + 1, Integer.MAX_VALUE})
  void shouldEndTheChannelOnAnEntryOfImpossibleLength(int length) {
    receiver.receive(1, 0, BUFFER_BYTES);
    announce(Ring.INLINE, length, 0);
    assertNotNull(receiver.awaitEnded());
    assertEquals(CompletionStatus.FLUSHED, receiver.next().status());
  }

  @Test
  void shouldEndOnlyTheConnectionThatAnnouncesMoreThanItsReceiveHolds() throws VerbsException {
    List<Endpoint> other = Endpoint.pair(left, right, 64);
    receiver.receive(1, 0, 64);
    announce(Ring.PLACED, 65, 0);
    assertEquals(Reason.PEER_VIOLATION, receiver.awaitEnded().reason());

    other.getLast().receive(1, 0, 64);
    other.getFirst().send(2, 0, 64);
    assertTrue(other.getLast().next().succeeded());
  }

  @Test
  void shouldRefuseASendWithNoReceive() {
    announce(Ring.INLINE, 1, 0);
    assertEquals(Reason.PEER_VIOLATION, receiver.awaitEnded().reason());
  }

  @Test
  void shouldRefuseToRevokeAnotherConnectionsWindow() throws VerbsException {
    List<Endpoint> other = Endpoint.pair(left, right, 64);
    Endpoint owner = other.getLast();
    MemoryWindow window = owner.domain.createWindow(owner.buffer, 0, 64, Access.REMOTE_WRITE);
    receiver.receive(1, 0, 64);
    announce(Ring.INLINE, 1, window.remoteKey());
    assertEquals(Reason.PEER_VIOLATION, receiver.awaitEnded().reason());

    Endpoint user = other.getFirst();
    user.queuePair.post(
        new SendRequest()
            .write(1, window.address(), window.remoteKey())
            .add(user.buffer, 0, 64)
            .signalled());
    assertTrue(user.next().succeeded());
  }

  @ParameterizedTest
  @ValueSource(ints = {16, 4096})
  void shouldNotFollowAReceiveThatPointsOutsideTheHeap(int length) {
    receiver.queuePair.post(
        new ReceiveRequest()
            .receive(1)
            .add(receiver.buffer, 0, 2048)
            .add(receiver.buffer, 2048, 2048));
    long list =
        right.device.heap().address() + Raw.getLong(receiversRecord() + HeapLayout.QP_RECEIVES);
    Raw.putLong(list + HeapLayout.PIECE_OFFSET, 1L << 46);

    sender.send(2, 0, length);

    assertEquals(CompletionStatus.LOCAL_PROTECTION, receiver.next().status());
  }

  @Test
  void shouldNotFollowAKeyThatCoversMoreThanTheHeap() {
    int key = receiver.buffer.remoteKey();
    Raw.putLong(
        right.device.heap().address() + HeapLayout.key(key) + HeapLayout.KEY_LENGTH,
        Long.MAX_VALUE);

    sender.queuePair.post(
        new SendRequest().write(1, HeapLayout.MAX_BYTES - 1, key).add(sender.buffer, 0, 64));

    assertEquals(CompletionStatus.REMOTE_ACCESS, sender.next().status());
  }

  @Test
  void shouldRefuseMemoryThatCouldShrinkOrIsTooSmall() throws VerbsException {
    try (Arena arena = Arena.ofConfined();
        SharedFile small = SharedFile.create("small", SharedFile.PAGE)) {
      int unsealed = (int) Syscall.MEMFD_CREATE.call(arena.allocateFrom("unsealed").address(), 1);
      Syscall.FTRUNCATE.call(unsealed, HeapLayout.MIN_BYTES);
      for (int descriptor : new int[] {unsealed, small.descriptor()}) {
        VerbsException e =
            assertThrows(
                VerbsException.class,
                () -> SharedFile.attach(descriptor, HeapLayout.MIN_BYTES, HeapLayout.MAX_BYTES));
        assertEquals(Reason.PEER_VIOLATION, e.reason());
      }
      Syscall.close(unsealed);
    }
  }

  @Test
  void shouldTellACallerOfAnotherVersionWhyItIsRefused() throws VerbsException {
    int socket =
        left.device
            .context()
            .namespace()
            .dial(PeerChannels.socketName(right.device.context().id()));
    UnixSocket.send(socket, new byte[] {99, 'H'});
    List<UnixSocket.Packet> answers = new ArrayList<>();
    reactor.runUntil(
        "an answer", () -> Stream.ofNullable(UnixSocket.receive(socket)).anyMatch(answers::add));
    Syscall.close(socket);

    ControlMessage answer = ControlMessage.decode(answers.getFirst().bytes());
    assertTrue(
        assertInstanceOf(ControlMessage.Reject.class, answer).reason().contains("version 99"));
  }
}
