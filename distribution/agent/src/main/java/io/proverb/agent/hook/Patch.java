package io.proverb.agent.hook;

import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.util.function.Consumer;

/** A change to the methods of one name: code at their start, or before each of their returns. */
record Patch(String method, boolean first, Consumer<CodeBuilder> code) implements CodeTransform {
  static Patch atStart(String method, Consumer<CodeBuilder> code) {
    return new Patch(method, true, code);
  }

  /** The code finds the result on the stack, and leaves another in its place. */
  static Patch atReturn(String method, Consumer<CodeBuilder> code) {
    return new Patch(method, false, code);
  }

  /** Counts each instance as a socket that the agent does not reach. */
  static Patch bypass(String cause) {
    return atReturn(ConstantDescs.INIT_NAME, code -> Hook.BYPASS.call(code.loadConstant(cause)));
  }

  /** Passes {@code this} and the arguments to a hook, and returns its result unless negative. */
  static Patch divert(String method, Hook hook) {
    return atStart(
        method,
        code -> {
          MethodTypeDesc type = hook.descriptor();
          code.aload(code.receiverSlot());
          for (int i = 1; i < type.parameterCount(); i++) {
            code.loadLocal(TypeKind.from(type.parameterType(i)), code.parameterSlot(i - 1));
          }
          hook.call(code);
          Label original = code.newLabel();
          code.dup2().lconst_0().lcmp().iflt(original).lreturn().labelBinding(original).pop2();
        });
  }

  @Override
  public void atStart(CodeBuilder builder) {
    if (first) {
      code.accept(builder);
    }
  }

  @Override
  public void accept(CodeBuilder builder, CodeElement element) {
    if (!first && element instanceof ReturnInstruction) {
      code.accept(builder);
    }
    builder.with(element);
  }
}
