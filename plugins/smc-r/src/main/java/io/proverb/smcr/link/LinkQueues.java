package io.proverb.smcr.link;

import io.proverb.plugin.Domain;
import io.proverb.plugin.QueueHandler;
import io.proverb.plugin.Scope;
import io.proverb.plugin.SlotPool;
import io.proverb.plugin.WorkQueue;
import io.proverb.smcr.settings.Options;
import io.proverb.smcr.wire.Clc;
import io.proverb.smcr.wire.Llc;
import io.proverb.verbs.Access;
import io.proverb.verbs.ConnectionId;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.QueueCapacity;
import io.proverb.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/**
 * What one link borrows, sized by work-request rules 2, 3, 6 and 7.
 *
 * @param longBuffers room for one long message in each direction; null in version 1, which has none
 * @param note what had to be shrunk and why, or empty
 */
public record LinkQueues(
    Scope scope,
    Domain domain,
    WorkQueue queue,
    SlotPool sends,
    SlotPool receives,
    @Nullable MemoryRegion longBuffers,
    String note) {
  /** A transfer is at most two writes and a send (rule 2). */
  static final int ENTRIES_PER_SLOT = 3;

  /** Where the rest of a long message arrives in {@link #longBuffers}. */
  static final int LONG_RECEIVE = 0;

  /** Where a long message leaves from. */
  static final int LONG_SEND = Llc.MAX_LENGTH;

  /** Inline room makes every entry of an adapter's queue larger, so only a little is asked for. */
  private static final int MODEST_INLINE = 128;

  /** What an entry of a queue, or a slot's buffer, is reckoned to pin. */
  private static final int ENTRY_BYTES = 64;

  private record Depths(int sends, int receives) {
    Depths halvedDownTo(Depths floor) {
      return new Depths(Math.max(sends / 2, floor.sends), Math.max(receives / 2, floor.receives));
    }

    boolean exceeds(Depths floor) {
      return sends > floor.sends || receives > floor.receives;
    }

    long bytes() {
      return ((ENTRIES_PER_SLOT + 1L) * sends + 2L * receives) * ENTRY_BYTES;
    }
  }

  /** Opens the queues in a scope of their own, halving them for as long as memory is short. */
  static LinkQueues open(LinkOwner group, LocalPort port, QueueHandler handler)
      throws VerbsException {
    var wanted = new Depths(group.options().sends, group.options().receives(port.device()));
    var floor =
        new Depths(
            Math.min(wanted.sends, Options.DEFAULT_SENDS),
            Math.min(wanted.receives, Options.DEFAULT_RECEIVES));
    Depths depths = wanted;
    String cause = "the device allows no more";
    while (true) {
      Scope scope = group.openScope();
      boolean spent = false;
      try {
        Domain domain = scope.openDomain(port.device());
        while (depths.exceeds(floor) && depths.bytes() > domain.allowance()) {
          depths = depths.halvedDownTo(floor);
          cause = "registered memory is running short";
        }
        boolean v2 = group.terms().version().isV2();
        if (port.isManaged()) {
          // The connection goes with its first queue pair, so the memory is tried before that.
          domain.free(domain.allocate(depths.bytes() + 2L * Llc.MAX_LENGTH, Access.LOCAL));
        }
        WorkQueue queue = createQueue(domain, port, v2, depths, handler);
        spent = port.isManaged();
        return withBuffers(scope, domain, queue, v2).noting(wanted, cause);
      } catch (VerbsException failure) {
        scope.close();

        if (failure.reason() != VerbsException.Reason.NO_RESOURCES
            || !depths.exceeds(floor)
            || spent) {
          throw failure;
        }
        depths = depths.halvedDownTo(floor);
        cause = String.valueOf(failure.getMessage());
      }
    }
  }

  private static WorkQueue createQueue(
      Domain domain, LocalPort port, boolean v2, Depths depths, QueueHandler handler)
      throws VerbsException {
    int inline = port.device().limits().inlineBytes();
    var asked =
        new QueueCapacity(
            ENTRIES_PER_SLOT * depths.sends,
            depths.receives,
            v2 ? 2 : 1,
            inline >= Clc.MIN_RING ? inline : MODEST_INLINE);
    ConnectionId connection = port.connection();
    return connection == null
        ? domain.createQueue(port.entry(), asked, handler)
        : domain.createQueue(connection, asked, handler);
  }

  private static LinkQueues withBuffers(Scope scope, Domain domain, WorkQueue queue, boolean v2)
      throws VerbsException {
    QueueCapacity granted = queue.capacity();
    int sends = granted.sendDepth() / ENTRIES_PER_SLOT;
    int receives = granted.receiveDepth();
    if (sends == 0 || receives < Options.MIN_DEPTH) {
      throw new VerbsException(
          VerbsException.Reason.UNSUPPORTED,
          "%s grants %d send entries and %d receives; SMC-R needs at least 3 and 2"
              .formatted(domain.device().name(), granted.sendDepth(), receives));
    }
    // Receives share one area for the rest of a long message, if they can have two pieces.
    int receiveBytes = v2 && granted.scatterEntries() < 2 ? Llc.MAX_LENGTH : Llc.LENGTH;
    return new LinkQueues(
        scope,
        domain,
        queue,
        domain.createPool("smc-r sends " + queue.number(), sends, Llc.LENGTH),
        domain.createPool("smc-r receives " + queue.number(), receives, receiveBytes),
        v2 ? domain.allocate(2L * Llc.MAX_LENGTH, Access.LOCAL) : null,
        "");
  }

  private LinkQueues noting(Depths wanted, String cause) {
    if (sends.size() == wanted.sends && receives.size() == wanted.receives) {
      return this;
    }
    String shrunk =
        "max-send-wr and max-recv-wr are %d and %d in place of %d and %d: %s"
            .formatted(sends.size(), receives.size(), wanted.sends, wanted.receives, cause);
    return new LinkQueues(scope, domain, queue, sends, receives, longBuffers, shrunk);
  }
}
