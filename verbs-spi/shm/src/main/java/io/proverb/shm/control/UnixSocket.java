package io.proverb.shm.control;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import io.proverb.linux.Errno;
import io.proverb.linux.Syscall;
import io.proverb.shm.memory.SharedFile;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * What the JDK's Unix sockets lack: abstract names, message boundaries and descriptor passing. No
 * call blocks. A name that starts with {@code @} is abstract.
 */
public final class UnixSocket {
  static final int STREAM = 1;
  public static final int DGRAM = 2;
  public static final int SEQPACKET = 5;
  private static final int OWNER_ONLY = SharedFile.OWNER_ONLY;
  static final int MAX_NAME_BYTES = 107;
  public static final int MSG_DONTWAIT_NOSIGNAL = 0x4040;

  private static final int AF_UNIX = 1;
  private static final int SHUT_RD = 0;
  private static final int SOL_SOCKET = 1;
  private static final int SO_PEERCRED = 17;
  private static final int SCM_RIGHTS = 1;
  private static final int MSG_CTRUNC = 8;
  private static final int MSG_CMSG_CLOEXEC = 0x40000000;
  private static final int BACKLOG = 65535;
  private static final int MAX_PACKET_BYTES = 1024;
  private static final int MAX_DESCRIPTORS = 4;

  // struct msghdr and struct cmsghdr
  private static final int MSG_IOV = 16;
  private static final int MSG_IOVLEN = 24;
  private static final int MSG_CONTROL = 32;
  private static final int MSG_CONTROLLEN = 40;
  private static final int MSG_FLAGS = 48;
  private static final int MSG_BYTES = 56;
  private static final int CMSG_LEVEL = 8;
  private static final int CMSG_TYPE = 12;
  private static final int CMSG_DATA = 16;

  /** One message, empty at the end of the stream, and whether descriptors were lost on the way. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Packet(byte[] bytes, int[] descriptors, boolean lostDescriptors) {}

  /** Who is at the other end, as numbered in this process's namespaces. */
  record Credentials(int pid, int uid) {}

  private UnixSocket() {}

  static int open(int type) throws VerbsException {
    int flags = Syscall.O_CLOEXEC | Syscall.O_NONBLOCK;
    return (int) Syscall.SOCKET.require("open a Unix socket", AF_UNIX, type | flags, 0);
  }

  /** Two stream sockets that are connected to each other. */
  public static int[] pair() throws VerbsException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment ends = arena.allocate(JAVA_INT, 2);
      int type = STREAM | Syscall.O_CLOEXEC | Syscall.O_NONBLOCK;
      Syscall.SOCKETPAIR.require("open a Unix socket", AF_UNIX, type, 0, ends.address());
      return ends.toArray(JAVA_INT);
    }
  }

  /** Returns a listening socket that only this user may call, or errno negated. */
  public static int listen(int type, String name) throws VerbsException {
    int socket = open(type);
    Syscall.FCHMOD.call(socket, OWNER_ONLY);
    long result = withName(Syscall.BIND, socket, name);
    return keepIf(result < 0 ? result : Syscall.LISTEN.call(socket, BACKLOG), socket);
  }

  /** Returns a socket that holds an abstract name and takes no data, or errno negated. */
  static int post(String abstractName) throws VerbsException {
    int socket = open(DGRAM);
    Syscall.SHUTDOWN.call(socket, SHUT_RD);
    return keepIf(withName(Syscall.BIND, socket, abstractName), socket);
  }

  /** Returns a connected socket, or errno negated. */
  public static int connect(int type, String name) throws VerbsException {
    int socket = open(type);
    return keepIf(withName(Syscall.CONNECT, socket, name), socket);
  }

  /** Whether a socket holds an abstract name. The holder notices nothing. */
  static boolean isBound(String abstractName) throws VerbsException {
    int socket = open(SEQPACKET);
    long result = withName(Syscall.BIND, socket, abstractName);
    Syscall.close(socket);
    return result == -Errno.EADDRINUSE;
  }

  /** Returns the next caller's socket, or errno negated. */
  static int accept(int listener) {
    return (int) Syscall.ACCEPT4.call(listener, 0, 0, Syscall.O_CLOEXEC | Syscall.O_NONBLOCK);
  }

  private static int keepIf(long result, int socket) {
    if (result < 0) {
      Syscall.close(socket);
      return (int) result;
    }
    return socket;
  }

  private static long withName(Syscall call, int socket, String name) {
    byte[] bytes = name.getBytes(StandardCharsets.UTF_8);
    if (bytes[0] == '@') {
      bytes[0] = 0;
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment address = arena.allocate(2L + bytes.length, 2);
      address.set(JAVA_SHORT, 0, (short) AF_UNIX);
      MemorySegment.copy(bytes, 0, address, JAVA_BYTE, 2, bytes.length);
      return call.call(socket, address.address(), address.byteSize());
    }
  }

  static Credentials peer(int socket) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment value = arena.allocateFrom(JAVA_INT, -1, -1, -1);
      MemorySegment length = arena.allocateFrom(JAVA_INT, (int) value.byteSize());
      Syscall.GETSOCKOPT.call(socket, SOL_SOCKET, SO_PEERCRED, value.address(), length.address());
      return new Credentials(value.getAtIndex(JAVA_INT, 0), value.getAtIndex(JAVA_INT, 1));
    }
  }

  /** Sends one message with copies of the descriptors. Returns errno negated if it fails. */
  public static long send(int socket, byte[] bytes, int... descriptors) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment control = arena.allocate(controlBytes(descriptors.length), 8);
      if (descriptors.length > 0) {
        control.set(JAVA_LONG, 0, control.byteSize());
        control.set(JAVA_INT, CMSG_LEVEL, SOL_SOCKET);
        control.set(JAVA_INT, CMSG_TYPE, SCM_RIGHTS);
        MemorySegment.copy(descriptors, 0, control, JAVA_INT, CMSG_DATA, descriptors.length);
      }
      MemorySegment header = header(arena, arena.allocateFrom(JAVA_BYTE, bytes), control);
      return Syscall.SENDMSG.call(socket, header.address(), MSG_DONTWAIT_NOSIGNAL);
    }
  }

  /** The next message, or null if none has come yet. The caller closes its descriptors. */
  public static @Nullable Packet receive(int socket) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment data = arena.allocate(MAX_PACKET_BYTES);
      MemorySegment control = arena.allocate(controlBytes(MAX_DESCRIPTORS), 8);
      MemorySegment header = header(arena, data, control);
      long length = Syscall.RECVMSG.call(socket, header.address(), MSG_CMSG_CLOEXEC);
      if (length == 0 || length == -Errno.ECONNRESET) {
        // Either can come ahead of messages that the peer sent before it hung up: the kernel
        // reports
        // a reset first, and looks for a hang-up only after it has found the queue empty.
        length = Syscall.RECVMSG.call(socket, header.address(), MSG_CMSG_CLOEXEC);
      }
      if (length == -Errno.EAGAIN) {
        return null;
      }
      int[] descriptors = {};
      if (control.get(JAVA_INT, CMSG_TYPE) == SCM_RIGHTS) {
        long bytes = control.get(JAVA_LONG, 0) - CMSG_DATA;
        descriptors = control.asSlice(CMSG_DATA, bytes).toArray(JAVA_INT);
      }
      return new Packet(
          data.asSlice(0, Math.max(length, 0)).toArray(JAVA_BYTE),
          descriptors,
          (header.get(JAVA_INT, MSG_FLAGS) & MSG_CTRUNC) != 0);
    }
  }

  private static long controlBytes(int descriptors) {
    return descriptors == 0 ? 0 : CMSG_DATA + (long) Integer.BYTES * descriptors;
  }

  private static MemorySegment header(Arena arena, MemorySegment data, MemorySegment control) {
    MemorySegment header = arena.allocate(MSG_BYTES, 8);
    MemorySegment vector = arena.allocateFrom(JAVA_LONG, data.address(), data.byteSize());
    header.set(JAVA_LONG, MSG_IOV, vector.address());
    header.set(JAVA_LONG, MSG_IOVLEN, 1);
    header.set(JAVA_LONG, MSG_CONTROL, control.address());
    header.set(JAVA_LONG, MSG_CONTROLLEN, control.byteSize());
    return header;
  }
}
