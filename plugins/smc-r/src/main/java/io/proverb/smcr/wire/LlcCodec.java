package io.proverb.smcr.wire;

import static io.proverb.smcr.wire.Fields.flag;
import static io.proverb.smcr.wire.Fields.gid;
import static io.proverb.smcr.wire.Fields.mac;
import static io.proverb.smcr.wire.Fields.put16;
import static io.proverb.smcr.wire.Fields.put24;
import static io.proverb.smcr.wire.Fields.put8;
import static io.proverb.smcr.wire.Fields.putGid;
import static io.proverb.smcr.wire.Fields.putMac;
import static io.proverb.smcr.wire.Fields.u16;
import static io.proverb.smcr.wire.Fields.u24;
import static io.proverb.smcr.wire.Fields.u8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns LLC messages into bytes and back. Linux writes two version 2 fields in host order, the
 * length and the count of keys in ADD LINK, so they are sent in the peer's order, and never read.
 */
public final class LlcCodec {
  private static final int CONFIRM_LINK = 1;
  private static final int ADD_LINK = 2;
  private static final int ADD_LINK_KEYS = 3;
  private static final int DELETE_LINK = 4;
  private static final int REQUEST_ADD_LINK = 5;
  private static final int CONFIRM_RKEY = 6;
  private static final int TEST_LINK = 7;
  private static final int DELETE_RKEY = 9;
  private static final int V2 = 0x20;

  private static final int FLAGS = 3;
  private static final int RESPONSE = 0x80;
  private static final int REJECTED = 0x40;
  private static final int ALL_LINKS = 0x40;
  private static final int ORDERLY = 0x20;
  private static final int NEGATIVE = 0x20;
  private static final int BARE_RINGS = 0x03;
  private static final int NO_ALTERNATE_PATH = 1;

  private static final int CREDIT_MARK = 36;
  private static final int PRVB = 0x50525642;
  private static final int CREDIT_SCHEME = 40;
  private static final int CREDIT_RECEIVES = 42;

  private static final int ADD_ROUTE = 44;
  private static final int DIRECT = 0x80;
  private static final int ADD_KEYS = 72;
  private static final int NEW_KEY = 16;
  private static final int LIST = 8;
  private static final int OTHER_LINKS = 17;
  private static final int LINK_KEY = 13;

  private LlcCodec() {}

  /** The bytes of a message, in a group of version 1 or 2. */
  public static ByteBuffer encode(Llc message, boolean v2) {
    return encode(message, v2, ByteOrder.LITTLE_ENDIAN);
  }

  /** The same for a peer whose {@link #hostOrder} is known. */
  public static ByteBuffer encode(Llc message, boolean v2, ByteOrder hostOrder) {
    ByteBuffer bytes =
        switch (message) {
          case Llc.ConfirmLink confirm -> encodeConfirmLink(confirm);
          case Llc.AddLink add -> encodeAddLink(add, v2, hostOrder);
          case Llc.AddLinkKeys keys -> encodeAddLinkKeys(keys);
          case Llc.RequestAddLink request -> encodeRequestAddLink(request);
          case Llc.DeleteLink delete ->
              start(DELETE_LINK, flag(delete.all(), ALL_LINKS) | flag(delete.orderly(), ORDERLY))
                  .put(4, (byte) delete.linkNumber())
                  .putInt(5, delete.reason());
          case Llc.ConfirmRkey confirm -> encodeConfirmRkey(confirm);
          case Llc.DeleteRkey delete -> encodeDeleteRkey(delete);
          case Llc.TestLink test ->
              start(TEST_LINK, 0).putLong(4, test.first()).putLong(12, test.second());
        };
    put8(bytes, 0, u8(bytes, 0) | flag(v2, V2));
    if (v2) {
      putInHostOrder(bytes, 1, bytes.limit(), hostOrder);
    } else {
      put8(bytes, 1, bytes.limit());
    }
    put8(bytes, FLAGS, u8(bytes, FLAGS) | flag(message.response(), RESPONSE));
    return bytes;
  }

  private static void putInHostOrder(ByteBuffer bytes, int at, int value, ByteOrder hostOrder) {
    bytes.duplicate().order(hostOrder).putShort(at, (short) value);
  }

  /** The byte order of the host that sent a CONFIRM LINK, which its length shows in version 2. */
  public static ByteOrder hostOrder(ByteBuffer confirmLink) {
    return u16(confirmLink, 1) == Llc.LENGTH ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
  }

  /**
   * Reads the message that lies between index 0 and the limit. Counts are cut down to what the
   * message has room for.
   *
   * @return null for a message that is too short or of an unknown type, which is to be ignored
   */
  public static @Nullable Llc decode(ByteBuffer bytes) {
    if (bytes.limit() < Llc.LENGTH) {
      return null;
    }
    int flags = u8(bytes, FLAGS);
    boolean response = (flags & RESPONSE) != 0;
    return switch (u8(bytes, 0)) {
      case CONFIRM_LINK, V2 | CONFIRM_LINK -> decodeConfirmLink(bytes, response);
      case ADD_LINK, V2 | ADD_LINK -> decodeAddLink(bytes, response);
      case ADD_LINK_KEYS ->
          new Llc.AddLinkKeys(
              response,
              u8(bytes, 4),
              u8(bytes, 5),
              newKeys(bytes, LIST, Math.min(u8(bytes, 5), Llc.AddLinkKeys.CAPACITY)));
      case V2 | REQUEST_ADD_LINK -> response ? null : new Llc.RequestAddLink(gid(bytes, 28));
      case DELETE_LINK, V2 | DELETE_LINK ->
          new Llc.DeleteLink(
              response,
              (flags & ALL_LINKS) != 0,
              (flags & ORDERLY) != 0,
              u8(bytes, 4),
              bytes.getInt(5));
      case CONFIRM_RKEY, V2 | CONFIRM_RKEY -> decodeConfirmRkey(bytes, response);
      case DELETE_RKEY -> decodeDeleteRkey(bytes, response, Byte.SIZE);
      case V2 | DELETE_RKEY ->
          decodeDeleteRkey(bytes, response, (bytes.limit() - LIST) / Integer.BYTES);
      case TEST_LINK, V2 | TEST_LINK ->
          new Llc.TestLink(response, bytes.getLong(4), bytes.getLong(12));
      default -> null;
    };
  }

  private static ByteBuffer start(int type, int flags) {
    return start(type, flags, Llc.LENGTH);
  }

  private static ByteBuffer start(int type, int flags, int length) {
    return ByteBuffer.allocate(length).put(0, (byte) type).put(FLAGS, (byte) flags);
  }

  private static ByteBuffer encodeConfirmLink(Llc.ConfirmLink confirm) {
    ByteBuffer bytes = start(CONFIRM_LINK, flag(confirm.bareRings(), BARE_RINGS));
    putMac(bytes, 4, confirm.mac());
    putGid(bytes, 10, confirm.gid());
    put24(bytes, 26, confirm.queuePair());
    put8(bytes, 29, confirm.linkNumber());
    // The link's user id only labels it in the peer's logs.
    bytes.putInt(30, confirm.queuePair() << 8 | confirm.linkNumber());
    put8(bytes, 34, confirm.limits().links());
    put8(bytes, 35, confirm.limits().connections());
    if (confirm.receives() != 0) {
      bytes.putInt(CREDIT_MARK, PRVB);
      put8(bytes, CREDIT_SCHEME, 1);
      put16(bytes, CREDIT_RECEIVES, confirm.receives());
    }
    return bytes;
  }

  private static Llc decodeConfirmLink(ByteBuffer bytes, boolean response) {
    boolean credits = bytes.getInt(CREDIT_MARK) == PRVB && u8(bytes, CREDIT_SCHEME) == 1;
    return new Llc.ConfirmLink(
        response,
        gid(bytes, 10),
        mac(bytes, 4),
        u24(bytes, 26),
        u8(bytes, 29),
        new Clc.Limits(u8(bytes, 35), u8(bytes, 34)),
        (u8(bytes, FLAGS) & BARE_RINGS) != 0,
        credits ? u16(bytes, CREDIT_RECEIVES) : 0);
  }

  private static ByteBuffer encodeAddLink(Llc.AddLink add, boolean v2, ByteOrder hostOrder) {
    boolean extended = v2 && !add.rejected();
    int length = extended ? ADD_KEYS + NEW_KEY * add.keys().size() : Llc.LENGTH;
    ByteBuffer bytes = start(ADD_LINK, flag(add.rejected(), REJECTED), length);
    LinkEnd end = add.end();
    put8(bytes, 2, flag(add.rejected() && !v2, NO_ALTERNATE_PATH));
    putMac(bytes, 4, end.mac());
    putGid(bytes, 12, end.gid());
    put24(bytes, 28, end.queuePair());
    put8(bytes, 31, add.linkNumber());
    put8(bytes, 32, Fields.mtuCode(end.mtu()));
    put24(bytes, 33, end.psn());
    if (extended) {
      put8(bytes, ADD_ROUTE, flag(add.direct(), DIRECT));
      putGid(bytes, 46, end.gid());
      putInHostOrder(bytes, 70, add.keys().size(), hostOrder);
      putNewKeys(bytes, ADD_KEYS, add.keys());
    }
    return bytes;
  }

  private static Llc decodeAddLink(ByteBuffer bytes, boolean response) {
    boolean extended = bytes.limit() >= ADD_KEYS;
    return new Llc.AddLink(
        response,
        (u8(bytes, FLAGS) & REJECTED) != 0,
        new LinkEnd(
            gid(bytes, 12), mac(bytes, 4), u24(bytes, 28), u24(bytes, 33), Fields.mtu(bytes, 32)),
        u8(bytes, 31),
        extended && (u8(bytes, ADD_ROUTE) & DIRECT) != 0,
        newKeys(bytes, ADD_KEYS, extended ? (bytes.limit() - ADD_KEYS) / NEW_KEY : 0));
  }

  private static ByteBuffer encodeAddLinkKeys(Llc.AddLinkKeys keys) {
    ByteBuffer bytes = start(ADD_LINK_KEYS, 0);
    put8(bytes, 4, keys.linkNumber());
    put8(bytes, 5, keys.remaining());
    putNewKeys(bytes, LIST, keys.keys());
    return bytes;
  }

  private static void putNewKeys(ByteBuffer bytes, int start, List<Llc.NewKey> keys) {
    int at = start;
    for (Llc.NewKey key : keys) {
      bytes.putInt(at, key.knownRkey()).putInt(at + 4, key.rkey()).putLong(at + 8, key.address());
      at += NEW_KEY;
    }
  }

  private static List<Llc.NewKey> newKeys(ByteBuffer bytes, int start, int count) {
    List<Llc.NewKey> keys = new ArrayList<>();
    for (int at = start; keys.size() < count; at += NEW_KEY) {
      keys.add(new Llc.NewKey(bytes.getInt(at), bytes.getInt(at + 4), bytes.getLong(at + 8)));
    }
    return keys;
  }

  private static ByteBuffer encodeRequestAddLink(Llc.RequestAddLink request) {
    ByteBuffer bytes = start(REQUEST_ADD_LINK, 0);
    put8(bytes, 24, 1);
    putGid(bytes, 28, request.gid());
    return bytes;
  }

  private static ByteBuffer encodeConfirmRkey(Llc.ConfirmRkey confirm) {
    ByteBuffer bytes = start(CONFIRM_RKEY, flag(confirm.negative(), NEGATIVE));
    put8(bytes, 4, confirm.others().size());
    bytes.putInt(5, confirm.rkey()).putLong(9, confirm.address());
    int at = OTHER_LINKS;
    for (Llc.LinkKey key : confirm.others()) {
      put8(bytes, at, key.linkNumber());
      bytes.putInt(at + 1, key.rkey()).putLong(at + 5, key.address());
      at += LINK_KEY;
    }
    return bytes;
  }

  private static Llc decodeConfirmRkey(ByteBuffer bytes, boolean response) {
    List<Llc.LinkKey> others = new ArrayList<>();
    for (int at = OTHER_LINKS; others.size() < Math.min(u8(bytes, 4), 2); at += LINK_KEY) {
      others.add(new Llc.LinkKey(u8(bytes, at), bytes.getInt(at + 1), bytes.getLong(at + 5)));
    }
    boolean negative = (u8(bytes, FLAGS) & NEGATIVE) != 0;
    return new Llc.ConfirmRkey(response, negative, bytes.getInt(5), bytes.getLong(9), others);
  }

  /** A response has no room for a long list, and repeats only its length and its start. */
  private static ByteBuffer encodeDeleteRkey(Llc.DeleteRkey delete) {
    ByteBuffer bytes = start(DELETE_RKEY, flag(delete.unknown() != 0, NEGATIVE));
    put8(bytes, 4, delete.rkeys().size());
    put8(bytes, 5, delete.unknown());
    for (int i = 0; i < Math.min(delete.rkeys().size(), Byte.SIZE); i++) {
      bytes.putInt(LIST + i * Integer.BYTES, delete.rkeys().get(i));
    }
    return bytes;
  }

  private static Llc decodeDeleteRkey(ByteBuffer bytes, boolean response, int room) {
    List<Integer> rkeys = new ArrayList<>();
    for (int i = 0; i < Math.min(u8(bytes, 4), room); i++) {
      rkeys.add(bytes.getInt(LIST + i * Integer.BYTES));
    }
    return new Llc.DeleteRkey(response, rkeys, u8(bytes, 5));
  }
}
