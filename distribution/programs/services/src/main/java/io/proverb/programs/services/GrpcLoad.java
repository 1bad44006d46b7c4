package io.proverb.programs.services;

import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.StreamObserver;
import io.proverb.programs.Load;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Unary calls of 64 bytes: one at a time from a blocking caller, or 32 in flight. */
public final class GrpcLoad {
  private static final int IN_FLIGHT = 32;
  private static final byte[] BODY = new byte[64];

  private GrpcLoad() {}

  /** Takes the server's port. */
  public static void main(String[] arguments) {
    ManagedChannel channel = connect(Integer.parseInt(arguments[0]));
    Load.serve(
        Map.of(
            "1",
            Load.median(
                () ->
                    ClientCalls.blockingUnaryCall(
                            channel, EchoService.ECHO, CallOptions.DEFAULT, BODY)
                        .length),
            "" + IN_FLIGHT,
            endNs -> rate(channel, endNs)));
  }

  static ManagedChannel connect(int port) {
    return NettyChannelBuilder.forAddress(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), port))
        .usePlaintext()
        .directExecutor()
        .build();
  }

  private static double rate(ManagedChannel channel, long endNs) {
    long startNs = System.nanoTime();
    List<Caller> callers =
        Stream.generate(() -> new Caller(channel, endNs)).limit(IN_FLIGHT).toList();
    callers.forEach(Caller::call);
    return callers.stream().mapToLong(caller -> caller.total.join()).sum()
        * 1e9
        / (System.nanoTime() - startNs);
  }

  /** Starts each call as the last one ends. */
  private static final class Caller implements StreamObserver<byte[]> {
    final CompletableFuture<Long> total = new CompletableFuture<>();
    private final ManagedChannel channel;
    private final long endNs;
    private long replies;

    Caller(ManagedChannel channel, long endNs) {
      this.channel = channel;
      this.endNs = endNs;
    }

    void call() {
      ClientCalls.asyncUnaryCall(
          channel.newCall(EchoService.ECHO, CallOptions.DEFAULT), BODY, this);
    }

    @Override
    public void onNext(byte[] reply) {
      replies++;
    }

    @Override
    public void onError(Throwable failure) {
      total.completeExceptionally(failure);
    }

    @Override
    public void onCompleted() {
      if (System.nanoTime() - endNs < 0) {
        call();
      } else {
        total.complete(replies);
      }
    }
  }
}
