package io.proverb.smcr.group;

import io.proverb.plugin.Task;
import io.proverb.smcr.link.Link;
import io.proverb.smcr.wire.Cdc;
import io.proverb.verbs.VerbsException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A group's connections, found by the token in a CDC. */
final class ConnectionTable {
  /** A token has its place in the table in the low bits, and a serial number above them. */
  private static final int PLACE_BITS = 16;

  private static final int PLACES = 1 << PLACE_BITS;
  private static final int SERIALS = -1 >>> PLACE_BITS;

  private final LinkGroup group;

  /** It grows, since a peer that has closed its ends counts them no longer. */
  private final List<@Nullable Reservation> places = new ArrayList<>();

  private final BitSet taken = new BitSet();
  private final Set<Reservation> members = new LinkedHashSet<>();
  private int serial;

  ConnectionTable(LinkGroup group) {
    this.group = group;
  }

  int size() {
    return members.size();
  }

  long countOn(Link link) {
    return members.stream().filter(member -> member.link().equals(link)).count();
  }

  boolean areAllClosedHere() {
    return members.stream().allMatch(Reservation::isClosedHere);
  }

  /** Reserves a token and memory for a handshake, which {@code wake} tells of every change. */
  Reservation reserve(
      Link link, int ringBytes, boolean sharedCursors, Task wake, Consumer<String> notes)
      throws VerbsException {
    if (members.size() == PLACES) {
      throw new VerbsException(
          VerbsException.Reason.NO_RESOURCES, "the link group holds " + PLACES + " connections");
    }
    int place = taken.nextClearBit(0);
    serial = serial % SERIALS + 1;
    RingMemory memory =
        sharedCursors
            ? group.sharedRmbs.take(ringBytes, link.queues().domain())
            : group.rmbs.take(ringBytes, link, notes);
    var reservation = new Reservation(group, link, serial << PLACE_BITS | place, memory, wake);
    if (place == places.size()) {
      places.add(null);
    }
    places.set(place, reservation);
    taken.set(place);
    members.add(reservation);
    return reservation;
  }

  void remove(Reservation reservation) {
    int place = reservation.token & (PLACES - 1);
    places.set(place, null);
    taken.clear(place);
    members.remove(reservation);
    group.review();
  }

  void onCdc(Cdc cdc, Link from) {
    int place = cdc.token() & (PLACES - 1);
    Reservation reservation = place < places.size() ? places.get(place) : null;
    if (reservation != null && reservation.token == cdc.token()) {
      reservation.onCdc(cdc, from);
    }
  }

  void wakeHandshakes() {
    members.forEach(Reservation::wake);
  }

  void onLinkDown(Link link, Link survivor) {
    List.copyOf(members).forEach(member -> member.onLinkDown(link, survivor));
  }

  void onRmbDeleted(PeerRmb rmb) {
    List.copyOf(members).forEach(member -> member.onRmbDeleted(rmb));
  }

  void onGroupEnded(String cause) {
    List.copyOf(members).forEach(member -> member.onGroupEnded(cause));
  }

  void onMemoryLost(String cause) {
    List.copyOf(members).forEach(member -> member.onMemoryLost(cause));
  }
}
