package io.proverb.agent;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.Socket;

/** A program that greets a port at its start and from a shutdown hook, and closes nothing. */
final class Greeter {
  private Greeter() {}

  public static void main(String[] arguments) throws IOException {
    var socket = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(arguments[0]));
    OutputStream out = socket.getOutputStream();
    out.write("hello".getBytes(US_ASCII));
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(() -> new PrintStream(out, true, US_ASCII).print(" and goodbye")));
  }
}
