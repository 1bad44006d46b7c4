package io.proverb.agent.hook;

import static java.lang.constant.ConstantDescs.CD_String;
import static java.lang.constant.ConstantDescs.CD_void;

import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.List;

/**
 * The changes to Netty, known under any shaded prefix by the ends of its class names. A program
 * that asks whether a native transport is available hears no, and takes NIO. One that insists on it
 * still gets it, and its sockets are counted as bypassing the agent.
 */
final class NettyPatches {
  private static final List<String> PROBES =
      List.of("/epoll/Epoll", "/uring/IoUring", "/uring/IOUring");
  private static final List<String> CHANNELS = List.of("SocketChannel", "ServerSocketChannel");
  private static final ClassDesc CAUSE = ClassDesc.of("java.lang.UnsupportedOperationException");
  private static final String HIDDEN =
      "the Proverb agent hides native transports; its setting native-transports=keep shows them";

  private NettyPatches() {}

  static List<Patch> of(String className, boolean keep) {
    for (String probe : PROBES) {
      int start = className.lastIndexOf(probe);
      if (start >= 0) {
        String rest = className.substring(start + probe.length());
        if (rest.isEmpty() && !keep) {
          return hide();
        }
        if (CHANNELS.contains(rest)) {
          return List.of(Patch.bypass(className.replace('/', '.')));
        }
      }
    }
    return List.of();
  }

  private static List<Patch> hide() {
    return List.of(
        Patch.atReturn("isAvailable", code -> code.pop().iconst_0()),
        Patch.atReturn(
            "unavailabilityCause",
            code ->
                code.pop()
                    .new_(CAUSE)
                    .dup()
                    .loadConstant(HIDDEN)
                    .invokespecial(CAUSE, "<init>", MethodTypeDesc.of(CD_void, CD_String))));
  }
}
