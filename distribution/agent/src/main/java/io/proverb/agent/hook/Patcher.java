package io.proverb.agent.hook;

import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeModel;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ConstantDescs;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies the patches, as classes load and whenever another agent has them transformed again. */
public final class Patcher implements ClassFileTransformer {
  private static final Logger LOG = LoggerFactory.getLogger(Patcher.class);

  private final boolean keepNativeTransports;
  private final Map<String, Boolean> patched = new ConcurrentHashMap<>();
  private volatile @Nullable RuntimeException failure;
  private volatile boolean installed;

  private Patcher(boolean keepNativeTransports) {
    this.keepNativeTransports = keepNativeTransports;
  }

  /**
   * Places all the hooks, or none.
   *
   * @throws IllegalStateException if one cannot be placed
   */
  public static void install(Instrumentation jvm, Hooks hooks, boolean keepNativeTransports) {
    var patcher = new Patcher(keepNativeTransports);
    try {
      Bridge.define(hooks);
      List<Class<?>> loaded = patcher.loadedTargets(jvm);
      jvm.addTransformer(patcher, true);
      try {
        patcher.patchAll(jvm, loaded);
      } finally {
        if (!patcher.installed) {
          jvm.removeTransformer(patcher);
          jvm.retransformClasses(patcher.loadedTargets(jvm).toArray(new Class<?>[0]));
        }
      }
    } catch (ReflectiveOperationException | UnmodifiableClassException | RuntimeException e) {
      throw new IllegalStateException("a hook cannot be placed: " + e.getMessage(), e);
    }
  }

  private void patchAll(Instrumentation jvm, List<Class<?>> loaded)
      throws ClassNotFoundException, UnmodifiableClassException {
    for (String name : JdkPatches.REQUIRED) {
      Class<?> target = Class.forName(name.replace('/', '.'), false, null);
      // Patching one may load another, and the JVM shows a transformer no class that it loads
      // itself.
      if (!patched.containsKey(name) && !loaded.contains(target)) {
        loaded.add(target);
      }
    }
    jvm.retransformClasses(loaded.toArray(new Class<?>[0]));
    RuntimeException cause = failure;
    if (cause != null) {
      throw cause;
    }
    installed = true;
  }

  private List<Class<?>> loadedTargets(Instrumentation jvm) {
    List<Class<?>> targets = new ArrayList<>();
    for (Class<?> loaded : jvm.getAllLoadedClasses()) {
      if (!loaded.isArray()
          && !patchesOf(loaded.getClassLoader(), loaded.getName().replace('.', '/')).isEmpty()) {
        targets.add(loaded);
      }
    }
    return targets;
  }

  private List<Patch> patchesOf(@Nullable ClassLoader loader, String name) {
    return loader == null ? JdkPatches.of(name) : NettyPatches.of(name, keepNativeTransports);
  }

  @Override
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String name,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] bytes) {
    List<Patch> patches = name == null ? List.of() : patchesOf(loader, name);
    if (name == null || patches.isEmpty()) {
      return null;
    }
    try {
      byte[] changed = apply(patches, loader, bytes);
      patched.put(name, true);
      return changed;
    } catch (RuntimeException e) {
      failure = e;
      if (installed) {
        LOG.warn("{} is left as it is, and its sockets stay on TCP: {}", name, e.getMessage());
      }
      return null;
    }
  }

  private static byte[] apply(List<Patch> patches, @Nullable ClassLoader loader, byte[] bytes) {
    ClassHierarchyResolver hierarchy = ClassHierarchyResolver.defaultResolver();
    ClassFile format =
        ClassFile.of(
            ClassFile.ClassHierarchyResolverOption.of(
                loader == null
                    ? hierarchy
                    : ClassHierarchyResolver.ofResourceParsing(loader).orElse(hierarchy)));
    ClassModel model = format.parse(bytes);
    Set<String> missing = new HashSet<>();
    patches.forEach(patch -> missing.add(patch.method()));
    byte[] changed =
        format.transformClass(
            model,
            (builder, element) -> {
              if (element instanceof MethodModel method) {
                for (Patch patch : patches) {
                  if (method.methodName().equalsString(patch.method()) && !chains(method, model)) {
                    builder.transformMethod(method, MethodTransform.transformingCode(patch));
                    missing.remove(patch.method());
                    return;
                  }
                }
              }
              builder.with(element);
            });
    if (!missing.isEmpty()) {
      throw new IllegalStateException(model.thisClass().asInternalName() + " has no " + missing);
    }
    return changed;
  }

  /** Whether this is a constructor that calls another, which has the patch already. */
  private static boolean chains(MethodModel method, ClassModel owner) {
    return method.methodName().equalsString(ConstantDescs.INIT_NAME)
        && method.code().stream()
            .flatMap(CodeModel::elementStream)
            .anyMatch(
                element ->
                    element instanceof InvokeInstruction call
                        && call.name().equalsString(ConstantDescs.INIT_NAME)
                        && call.owner().equals(owner.thisClass()));
  }
}
