package io.proverb.ibverbs;

import java.lang.invoke.MethodHandles;
import java.util.List;

/**
 * Work done when a driver opens, so that the first handshake does not pay for it: the kernel's
 * SMC-R waits only two seconds for an answer.
 */
final class Rehearsal {

  private static final List<Class<?>> CONNECTION_CLASSES =
      List.of(
          CmEvent.class,
          CmId.class,
          IbvAcceptor.class,
          IbvRequest.class,
          IbvRoute.class,
          IbvWindow.class,
          Resolver.class,
          ServiceClass.class,
          SocketAddresses.class,
          Transitions.class);

  private Rehearsal() {}

  static void loadClasses() {
    for (Class<?> type : CONNECTION_CLASSES) {
      try {
        MethodHandles.lookup().ensureInitialized(type);
      } catch (IllegalAccessException e) {
        throw new AssertionError(e);
      }
    }
  }
}
