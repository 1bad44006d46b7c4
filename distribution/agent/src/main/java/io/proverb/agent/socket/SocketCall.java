package io.proverb.agent.socket;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.InetAddress;
import java.net.SocketAddress;
import java.net.SocketImpl;
import java.net.SocketOption;
import java.util.Objects;

/** The protected methods of {@link SocketImpl}, for calling them on another implementation. */
@SuppressWarnings("ImmutableEnumChecker")
enum SocketCall {
  CREATE("create", boolean.class),
  CONNECT("connect", SocketAddress.class, int.class),
  BIND("bind", InetAddress.class, int.class),
  LISTEN("listen", int.class),
  ACCEPT("accept", SocketImpl.class),
  INPUT("getInputStream"),
  OUTPUT("getOutputStream"),
  AVAILABLE("available"),
  SHUTDOWN_INPUT("shutdownInput"),
  SHUTDOWN_OUTPUT("shutdownOutput"),
  CLOSE("close"),
  DESCRIPTOR("getFileDescriptor"),
  ADDRESS("getInetAddress"),
  PORT("getPort"),
  LOCAL_PORT("getLocalPort"),
  SUPPORTS_URGENT_DATA("supportsUrgentData"),
  SEND_URGENT_DATA("sendUrgentData", int.class),
  SET_OPTION("setOption", SocketOption.class, Object.class),
  GET_OPTION("getOption", SocketOption.class),
  SUPPORTED_OPTIONS("supportedOptions");

  private final Method method;

  SocketCall(String name, Class<?>... parameters) {
    try {
      method = SocketImpl.class.getDeclaredMethod(name, parameters);
      method.setAccessible(true);
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Makes the call, and throws what it throws. */
  Object on(SocketImpl socket, Object... arguments) throws IOException {
    try {
      return method.invoke(socket, arguments);
    } catch (InvocationTargetException e) {
      switch (Objects.requireNonNull(e.getCause())) {
        case IOException cause -> throw cause;
        case RuntimeException cause -> throw cause;
        case Error cause -> throw cause;
        default -> throw new IllegalStateException(e);
      }
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /** For a method that declares no exception. */
  Object get(SocketImpl socket) {
    try {
      return on(socket);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
