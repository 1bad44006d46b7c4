package io.proverb.agent.hook;

import static java.lang.constant.ConstantDescs.CD_MethodHandle;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.net.SocketImpl;

/**
 * Makes the class through which patched code reaches {@link Hooks}. It lies in {@code java.net},
 * which every class loader sees. Adding to the boot class path would do too, but draws a warning.
 */
final class Bridge {
  static final ClassDesc CLASS = ClassDesc.of("java.net.ProverbHooks");

  private Bridge() {}

  static void define(Hooks hooks) throws ReflectiveOperationException {
    MethodHandles.Lookup own = MethodHandles.lookup();
    Class<?> bridge =
        MethodHandles.privateLookupIn(SocketImpl.class, own)
            .defineClass(ClassFile.of().build(CLASS, Bridge::write));
    for (Hook hook : Hook.ALL) {
      Field target = bridge.getDeclaredField(hook.name());
      target.setAccessible(true);
      target.set(null, own.bind(hooks, hook.name(), hook.type()));
    }
  }

  private static void write(ClassBuilder bridge) {
    bridge.withFlags(ClassFile.ACC_PUBLIC | ClassFile.ACC_FINAL | ClassFile.ACC_SYNTHETIC);
    for (Hook hook : Hook.ALL) {
      bridge.withField(hook.name(), CD_MethodHandle, ClassFile.ACC_PRIVATE | ClassFile.ACC_STATIC);
      bridge.withMethodBody(
          hook.name(),
          hook.descriptor(),
          ClassFile.ACC_PUBLIC | ClassFile.ACC_STATIC,
          code -> forward(code, hook));
    }
  }

  private static void forward(CodeBuilder code, Hook hook) {
    MethodTypeDesc type = hook.descriptor();
    code.getstatic(CLASS, hook.name(), CD_MethodHandle);
    for (int i = 0; i < type.parameterCount(); i++) {
      code.loadLocal(TypeKind.from(type.parameterType(i)), code.parameterSlot(i));
    }
    code.invokevirtual(CD_MethodHandle, "invokeExact", type)
        .return_(TypeKind.from(type.returnType()));
  }
}
