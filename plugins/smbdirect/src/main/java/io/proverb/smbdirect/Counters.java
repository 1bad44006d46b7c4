package io.proverb.smbdirect;

import io.proverb.plugin.Metrics;

/** What a connection reports in its status. */
final class Counters {
  final Metrics.Stall credits;
  final Metrics.Stall slots;
  final Metrics.Stall readDepth;
  final Metrics.Stall reader;
  final Metrics.Counter rdmaReadBytes;
  final Metrics.Counter rdmaWriteBytes;
  final Metrics.Counter keepalives;

  // Plain fields behind gauges, because every fragment moves them.
  private long sends;
  private long sendBytes;
  private long receives;
  private long receiveBytes;

  Counters(Metrics metrics, Credits ledger) {
    credits = metrics.stall("credits");
    slots = metrics.stall("slots");
    readDepth = metrics.stall("read-depth");
    reader = metrics.stall("reader");
    rdmaReadBytes = metrics.counter("rdma-read-bytes");
    rdmaWriteBytes = metrics.counter("rdma-write-bytes");
    keepalives = metrics.counter("keepalives");
    metrics.total("sends", () -> sends);
    metrics.total("send-bytes", () -> sendBytes);
    metrics.total("receives", () -> receives);
    metrics.total("receive-bytes", () -> receiveBytes);
    metrics.gauge("credits.send", ledger::sendCredits);
    metrics.gauge("credits.peer", ledger::peerHeld);
    metrics.gauge("credits.available", ledger::available);
    metrics.gauge("credits.target", ledger::target);
  }

  void onSent(int payloadBytes) {
    sends++;
    sendBytes += payloadBytes;
  }

  void onReceived(int payloadBytes) {
    receives++;
    receiveBytes += payloadBytes;
  }

  void endStalls() {
    credits.end();
    slots.end();
    readDepth.end();
    reader.end();
  }
}
