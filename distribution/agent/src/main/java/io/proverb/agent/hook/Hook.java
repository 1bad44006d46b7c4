package io.proverb.agent.hook;

import java.lang.classfile.CodeBuilder;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodType;
import java.net.SocketImpl;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.channels.spi.SelectorProvider;
import java.util.List;

/** One method of {@link Hooks}, and its twin in the {@link Bridge}. */
record Hook(String name, MethodType type) {
  static final Hook PROVIDER = of("provider", SelectorProvider.class, SelectorProvider.class);
  static final Hook SOCKET = of("socket", SocketImpl.class, SocketImpl.class, boolean.class);
  static final Hook UNWRAP = of("unwrap", SocketImpl.class, SocketImpl.class);
  static final Hook TRANSFER_TO =
      of(
          "transferTo",
          long.class,
          FileChannel.class,
          long.class,
          long.class,
          WritableByteChannel.class);
  static final Hook TRANSFER_FROM =
      of(
          "transferFrom",
          long.class,
          FileChannel.class,
          ReadableByteChannel.class,
          long.class,
          long.class);
  static final Hook BYPASS = of("bypass", void.class, String.class);
  static final List<Hook> ALL =
      List.of(PROVIDER, SOCKET, UNWRAP, TRANSFER_TO, TRANSFER_FROM, BYPASS);

  private static Hook of(String name, Class<?> result, Class<?>... parameters) {
    return new Hook(name, MethodType.methodType(result, parameters));
  }

  MethodTypeDesc descriptor() {
    return MethodTypeDesc.ofDescriptor(type.toMethodDescriptorString());
  }

  /** Emits the call, whose arguments are on the stack. */
  void call(CodeBuilder code) {
    code.invokestatic(Bridge.CLASS, name, descriptor());
  }
}
