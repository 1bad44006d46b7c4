package io.proverb.programs.services;

import io.grpc.MethodDescriptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.stub.ServerCalls;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** A gRPC service that returns its argument, with no generated code. */
final class EchoService implements MethodDescriptor.Marshaller<byte[]> {
  static final MethodDescriptor<byte[], byte[]> ECHO =
      MethodDescriptor.newBuilder(new EchoService(), new EchoService())
          .setType(MethodDescriptor.MethodType.UNARY)
          .setFullMethodName("programs.Echo/Echo")
          .build();

  static ServerServiceDefinition definition() {
    return ServerServiceDefinition.builder("programs.Echo")
        .addMethod(
            ECHO,
            ServerCalls.asyncUnaryCall(
                (request, reply) -> {
                  reply.onNext(request);
                  reply.onCompleted();
                }))
        .build();
  }

  @Override
  public InputStream stream(byte[] value) {
    return new ByteArrayInputStream(value);
  }

  @Override
  public byte[] parse(InputStream stream) {
    try {
      return stream.readNBytes(stream.available());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
