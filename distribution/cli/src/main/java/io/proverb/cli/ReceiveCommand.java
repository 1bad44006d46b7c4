package io.proverb.cli;

import io.proverb.Connection;
import io.proverb.Listener;
import io.proverb.Proverb;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "receive",
    description = "Receive one file from 'proverb send', and store it only when whole.")
final class ReceiveCommand extends ProverbCommand {
  @Parameters(
      index = "0",
      paramLabel = "URI",
      description = "Where to listen. Port 0 picks a free port.")
  String uri = "";

  @Parameters(index = "1", paramLabel = "FILE", description = "The file, or - for standard output.")
  String file = "";

  @Override
  int run(Proverb proverb) throws IOException {
    proverb.protocolOf(uri);
    try (Sink sink = Sink.open(file)) {
      Receiver receiver;
      try (Listener<Connection> listener = proverb.listen(uri)) {
        announce(listener.uri());
        receiver = Receiver.accept(listener);
      }
      var tally = new Tally(Text.isTerminal(2));
      receiver.run(sink, tally);
      System.err.println("received " + tally + ", " + receiver.route());
    }
    return 0;
  }
}
