package io.proverb.smbdirect;

import java.net.ProtocolException;

/** Follows the lengths along a train of fragments, and says where each message ends. */
final class Reassembly {
  private final int maxFragmentedSize;
  private long owed;
  private int length;
  private int number;

  Reassembly(int maxFragmentedSize) {
    this.maxFragmentedSize = maxFragmentedSize;
  }

  /** Takes one message's lengths, and returns the length of the message that it ends, or 0. */
  int onFragment(int dataLength, long remainingDataLength) throws ProtocolException {
    long announced = dataLength + remainingDataLength;
    if (announced == 0) {
      // Only credits. Linux sends these inside a train too.
      return 0;
    }
    if (owed == 0 ? announced > maxFragmentedSize : announced != owed) {
      throw mismatch(announced);
    }
    if (owed == 0) {
      length = (int) announced;
      number++;
    }
    owed = remainingDataLength;
    return owed == 0 ? length : 0;
  }

  /** The bytes that are missing from the newest message. */
  int owed() {
    return (int) owed;
  }

  /** That message's whole length. */
  int length() {
    return length;
  }

  /** Its number, counted from 1. */
  int number() {
    return number;
  }

  private ProtocolException mismatch(long announced) {
    return Wire.violation(
        owed == 0
            ? "it began a message of %d bytes, above max-fragmented-size of %d"
                .formatted(announced, maxFragmentedSize)
            : "a fragment accounts for %d bytes of its message, but %d are owed"
                .formatted(announced, owed));
  }
}
