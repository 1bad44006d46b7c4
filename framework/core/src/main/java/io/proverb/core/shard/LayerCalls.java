package io.proverb.core.shard;

import static java.lang.invoke.MethodType.methodType;

import io.proverb.plugin.QueueHandler;
import io.proverb.verbs.Completion;
import io.proverb.verbs.CompletionQueue;
import io.proverb.verbs.QueuePair;
import io.proverb.verbs.ReceiveRequest;
import io.proverb.verbs.SendRequest;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * The data path's calls from the core into a provider or a plugin, made so that they are not
 * inlined. Otherwise the JIT compiler builds the whole path into each of its callers, and a branch
 * that is taken for the first time, as when a stream starts, has it build them all again.
 */
@SuppressWarnings("FieldCanBeFinal") // A handle is inlined only if it is a constant.
public final class LayerCalls {
  private static MethodHandle poll =
      find(CompletionQueue.class, "poll", methodType(int.class, Completion[].class));
  private static MethodHandle postReceive =
      find(QueuePair.class, "post", methodType(void.class, ReceiveRequest.class));
  private static MethodHandle postSend =
      find(QueuePair.class, "post", methodType(void.class, SendRequest.class));
  private static MethodHandle complete =
      find(QueueHandler.class, "onCompletion", methodType(void.class, int.class, Completion.class));
  private static MethodHandle run = find(Runnable.class, "run", methodType(void.class));

  private LayerCalls() {}

  private static MethodHandle find(Class<?> owner, String name, MethodType type) {
    try {
      return MethodHandles.lookup().findVirtual(owner, name, type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(owner.getName() + " has no " + name, e);
    }
  }

  static int poll(CompletionQueue queue, Completion[] batch) {
    try {
      return (int) poll.invokeExact(queue, batch);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  /** {@link QueuePair#post(SendRequest)}. */
  public static void post(QueuePair queuePair, SendRequest first) {
    try {
      postSend.invokeExact(queuePair, first);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  /** {@link QueuePair#post(ReceiveRequest)}. */
  public static void post(QueuePair queuePair, ReceiveRequest first) {
    try {
      postReceive.invokeExact(queuePair, first);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  /** {@link QueueHandler#onCompletion}. */
  public static void complete(QueueHandler handler, int tag, Completion completion)
      throws Throwable {
    complete.invokeExact(handler, tag, completion);
  }

  static void run(Runnable task) {
    try {
      run.invokeExact(task);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  private static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return thrown instanceof RuntimeException e ? e : new IllegalStateException(thrown);
  }
}
