package io.proverb.smbdirect;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.proverb.verbs.Opcode;
import io.proverb.verbs.testkit.PostedRequest;
import io.proverb.verbs.testkit.SimulatedHost;
import io.proverb.verbs.testkit.SimulatedQueuePair;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Watches every post on a simulated fabric, and notes each breach of the rules by Proverb. */
final class WireChecker implements Consumer<PostedRequest> {
  private final Map<SimulatedQueuePair, End> ends = new IdentityHashMap<>();
  private final Set<SimulatedHost> scripted = new HashSet<>();
  private final List<String> breaches = new ArrayList<>();
  private final List<PostedRequest> posts = new ArrayList<>();
  private long probes;

  /** Whether the link is of memory, where an inline chain may go unsignalled. */
  volatile boolean local;

  private static final class End {
    private End peer;
    private long receives;
    private long granted;
    private long sends = -1;
    private int owed;
    private int chained;
  }

  /** Counts this host's grants, but does not judge it. */
  synchronized void exempt(SimulatedHost host) {
    scripted.add(host);
  }

  @Override
  public synchronized void accept(PostedRequest post) {
    End end = end(post.queuePair());
    if (post.opcode() == Opcode.RECEIVE) {
      end.receives++;
      return;
    }
    post.queuePair().peer().ifPresent(peer -> end.peer = end(peer));
    byte[] bytes = new byte[post.payload().remaining()];
    post.payload().get(bytes);
    if (post.isSend()) {
      end.granted += grantIn(bytes, ++end.sends == 0);
    }
    if (scripted.contains(post.queuePair().host())) {
      return;
    }
    posts.add(post);
    end.chained = post.firstInChain() ? 1 : end.chained + 1;
    require(end.chained <= 16, "R6: a chain is longer than 16");
    require(
        post.signalled() == post.lastInChain() || (local && post.inline() && !post.signalled()),
        "R6: not just a chain's last is signalled");
    if (post.isSend()) {
      // One receive was for the negotiate message.
      require(end.granted <= end.receives - 1, "R1: more was granted than posted");
      if (end.sends > 0) {
        judge(end, Frames.Data.of(bytes));
      }
    }
  }

  private static int grantIn(byte[] bytes, boolean negotiation) {
    if (negotiation) {
      return bytes.length == 32 ? Frames.Response.of(bytes).granted() : 0;
    }
    return bytes.length < 20 ? 0 : Frames.Data.of(bytes).granted();
  }

  private void judge(End end, Frames.Data data) {
    if (end.peer != null) {
      require(end.sends <= end.peer.granted, "a message was sent without a credit");
      require(
          end.sends < end.peer.granted || data.granted() > 0,
          "R4: the last credit granted nothing");
    }
    require(
        end.owed == 0 || end.owed == data.length() + data.remaining(),
        "R3: a foreign message is inside a train");
    require(data.offset() == (data.length() == 0 ? 0 : 24), "DataOffset is not the usual one");
    require(
        data.bytes().length == Math.max(20, data.offset() + data.length()),
        "a message is longer than its header says");
    end.owed = data.remaining();
    probes += data.flags() & Frames.PROBE;
  }

  private End end(SimulatedQueuePair queuePair) {
    return ends.computeIfAbsent(queuePair, _ -> new End());
  }

  private void require(boolean holds, String breach) {
    if (!holds && !breaches.contains(breach)) {
      breaches.add(breach);
    }
  }

  synchronized void check() {
    assertEquals(List.of(), breaches);
  }

  synchronized long probes() {
    return probes;
  }

  /** What Proverb has put on send queues since the last call. */
  synchronized List<PostedRequest> takePosts() {
    List<PostedRequest> taken = List.copyOf(posts);
    posts.clear();
    return taken;
  }
}
