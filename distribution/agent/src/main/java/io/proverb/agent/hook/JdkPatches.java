package io.proverb.agent.hook;

import java.util.List;

/** The changes to the JDK's classes. */
final class JdkPatches {
  private static final String PROVIDER = "java/nio/channels/spi/SelectorProvider";
  private static final String SOCKET_IMPL = "java/net/SocketImpl";
  private static final String FILE_CHANNEL = "sun/nio/ch/FileChannelImpl";

  /** The classes without whose patches the agent does not run. */
  static final List<String> REQUIRED = List.of(PROVIDER, SOCKET_IMPL, FILE_CHANNEL);

  private JdkPatches() {}

  static List<Patch> of(String className) {
    return switch (className) {
      case PROVIDER -> List.of(Patch.atReturn("provider", Hook.PROVIDER::call));
      // Beneath the JDK's SOCKS and HTTP proxy handling, which a SocketImplFactory would turn off.
      case SOCKET_IMPL ->
          List.of(
              Patch.atReturn("createPlatformSocketImpl", code -> Hook.SOCKET.call(code.iload(0))));
      // After the checks, where the JDK would turn to copying 8 KiB at a time.
      case FILE_CHANNEL ->
          List.of(
              Patch.divert("transferToArbitraryChannel", Hook.TRANSFER_TO),
              Patch.divert("transferFromArbitraryChannel", Hook.TRANSFER_FROM));
      // A server socket from before the agent, such as another agent's, accepts into one of ours.
      case "sun/nio/ch/NioSocketImpl" ->
          List.of(
              Patch.atStart(
                  "accept",
                  code -> {
                    Hook.UNWRAP.call(code.aload(1));
                    code.astore(1);
                  }));
      case "java/nio/channels/AsynchronousSocketChannel" ->
          List.of(Patch.bypass("AsynchronousSocketChannel"));
      case "java/nio/channels/AsynchronousServerSocketChannel" ->
          List.of(Patch.bypass("AsynchronousServerSocketChannel"));
      default -> List.of();
    };
  }
}
