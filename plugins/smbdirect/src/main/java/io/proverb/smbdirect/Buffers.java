package io.proverb.smbdirect;

import io.proverb.plugin.Domain;
import io.proverb.plugin.Endpoint;
import io.proverb.verbs.Capability;
import io.proverb.verbs.Device;
import io.proverb.verbs.DeviceLimits;
import io.proverb.verbs.QueueCapacity;
import io.proverb.verbs.VerbsException;

/**
 * A connection's two pools, made when negotiation has said how long a send can be.
 *
 * @param credits the most that the peer is ever granted, apart from the spare of R4
 * @param halvings how often that is halved for the first window, which grows with use
 * @param receives a buffer for each posted receive, and some in which fragments await the reader
 * @param sends a slot for each send-queue entry, with a buffer unless every send can be inline
 * @param inlineBytes the longest send that needs no buffer
 */
record Buffers(
    int credits, int halvings, GrowingPool receives, GrowingPool sends, int inlineBytes) {
  /** Receives that fit this, as those of Linux's sizes do, are all posted from the start. */
  private static final int FIXED_BYTES = 512 << 10;

  private static final int FIRST_RECEIVE_BYTES = 192 << 10;
  private static final int FIRST_SEND_BYTES = 128 << 10;

  private static final String TO_SAVE_MEMORY =
      "to save registered memory; raise memory-budget or the memlock limit";
  private static final int MOST_SLOTS = 128;
  private static final int FEWEST_SLOTS = 4;
  private static final int MOST_WAITING = 64;
  private static final int FEWEST_CREDITS = 4;
  private static final int ADAPTER_INLINE_BYTES = 128;
  private static final int CACHE_LINE = 64;
  private static final int PAGE = 4096;

  /** The queue to ask for. Negotiation has a send entry of its own, and R4 a spare receive. */
  static QueueCapacity queueFor(Options options, Device device) {
    DeviceLimits limits = device.limits();
    int inline = device.capabilities().contains(Capability.INLINE_DATA) ? limits.inlineBytes() : 0;
    return new QueueCapacity(
        Math.min(MOST_SLOTS + 1, limits.queueDepth()),
        Math.min(options.credits() + 1, limits.queueDepth()),
        Math.min(2, limits.scatterEntries()),
        inline >= options.sendSize() ? options.sendSize() : Math.min(inline, ADAPTER_INLINE_BYTES));
  }

  static Buffers allocate(Endpoint endpoint, Domain domain, QueueCapacity queue, Terms terms)
      throws VerbsException {
    int wanted = terms.own().credits();
    int possible = Math.min(wanted, queue.receiveDepth() - 1);
    if (possible < 1 || queue.sendDepth() < 2) {
      throw new VerbsException(
          VerbsException.Reason.UNSUPPORTED,
          "SMB Direct needs queues of 2 entries, but the device granted " + queue);
    }
    int inlineBytes = queue.scatterEntries() < 2 ? 0 : queue.inlineBytes();
    int receiveStride = stride(terms.receiveSize());
    int sendStride = inlineBytes >= terms.sendSize() ? 0 : stride(terms.sendSize());

    long allowance = domain.allowance() - 3 * PAGE;
    if (!endpoint.settings().isSet(Options.CREDITS)
        && (long) receiveBuffers(possible) * receiveStride > FIXED_BYTES) {
      if ((long) buffersForWindow(possible) * receiveStride > allowance) {
        endpoint.note("credits may stay below " + possible + ", " + TO_SAVE_MEMORY);
      }
      return growing(domain, queue, possible, receiveStride, sendStride, inlineBytes);
    }
    int credits = possible;
    while (credits > FEWEST_CREDITS
        && (long) receiveBuffers(credits) * receiveStride + (long) sendBuffers(credits) * sendStride
            > allowance) {
      credits -= Math.max(1, credits / 16);
    }
    int slots = sendStride == 0 ? MOST_SLOTS : sendBuffers(credits);
    GrowingPool sends = pool(domain, "send", Math.min(slots, queue.sendDepth() - 1), 1, sendStride);
    GrowingPool receives = pool(domain, "receive", receiveBuffers(credits), 2, receiveStride);
    credits = Math.min(credits, receives.size() - 1);
    if (credits < wanted) {
      endpoint.note(
          "credits is %d, not %d, %s"
              .formatted(
                  credits,
                  wanted,
                  credits < possible
                      ? TO_SAVE_MEMORY
                      : "because the device's receive queue is no deeper"));
    }
    return new Buffers(credits, 0, receives, sends, inlineBytes);
  }

  private static Buffers growing(
      Domain domain,
      QueueCapacity queue,
      int credits,
      int receiveStride,
      int sendStride,
      int inlineBytes)
      throws VerbsException {
    long allowance = domain.allowance();
    int halvings = 0;
    while (credits >> halvings >= FEWEST_CREDITS
        && (long) buffersForWindow(credits >> halvings) * receiveStride
            > Math.min(FIRST_RECEIVE_BYTES, allowance / 2)) {
      halvings++;
    }
    int most = Math.min(MOST_SLOTS, queue.sendDepth() - 1);
    long sendBytes = Math.min(FIRST_SEND_BYTES, allowance / 2);
    int slots = sendStride == 0 ? most : (int) Math.min(most, Math.max(2, sendBytes / sendStride));
    return new Buffers(
        credits,
        halvings,
        new GrowingPool(
            domain,
            "receive",
            buffersForWindow(credits >> halvings),
            receiveStride,
            buffersForWindow(credits)),
        new GrowingPool(domain, "send", slots, sendStride, most),
        inlineBytes);
  }

  /** The receive buffers for one size of a window that grows. */
  static int buffersForWindow(int credits) {
    return credits + 1 + Math.min(Math.ceilDiv(credits, 3), MOST_WAITING);
  }

  private static int receiveBuffers(int credits) {
    return credits + 1 + Math.min(credits, MOST_WAITING);
  }

  private static int sendBuffers(int credits) {
    return Math.clamp(credits / 2, FEWEST_SLOTS, MOST_SLOTS);
  }

  /** Whole cache lines, but never whole pages, at which all headers would share one cache set. */
  private static int stride(int size) {
    int lines = Math.ceilDiv(size, CACHE_LINE) * CACHE_LINE;
    return lines % PAGE == 0 ? lines + CACHE_LINE : lines;
  }

  /**
   * The allowance cannot see memory that others pin, so a refusal is answered by asking for half.
   */
  private static GrowingPool pool(Domain domain, String name, int slots, int fewest, int stride)
      throws VerbsException {
    try {
      return new GrowingPool(domain, name, slots, stride, slots);
    } catch (VerbsException e) {
      if (e.reason() != VerbsException.Reason.NO_RESOURCES || slots / 2 < fewest) {
        throw e;
      }
      return pool(domain, name, slots / 2, fewest, stride);
    }
  }
}
