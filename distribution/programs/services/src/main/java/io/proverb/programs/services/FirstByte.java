package io.proverb.programs.services;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Prints the time at which it starts, and at which it has sent itself a byte. */
public final class FirstByte {
  private FirstByte() {}

  /** Takes no arguments. */
  public static void main(String[] arguments) throws IOException {
    long mainMs = System.currentTimeMillis();
    try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        var client = new Socket(server.getInetAddress(), server.getLocalPort());
        Socket accepted = server.accept()) {
      client.getOutputStream().write(1);
      accepted.getInputStream().skipNBytes(1);
      System.out.printf("main at %d%nbyte at %d%n", mainMs, System.currentTimeMillis());
    }
  }
}
