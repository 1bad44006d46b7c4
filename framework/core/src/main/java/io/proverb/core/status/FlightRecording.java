package io.proverb.core.status;

import io.proverb.TransportPath;
import java.io.IOException;
import java.net.InetAddress;
import jdk.jfr.FlightRecorder;

/**
 * Tells Flight Recorder what happens to connections. Until something else has started the recorder,
 * which takes tenths of a second, this loads one class of it. A runtime may lack it altogether.
 */
final class FlightRecording {
  private static final boolean PRESENT = isPresent();

  private FlightRecording() {}

  private static boolean isPresent() {
    try {
      Class.forName("jdk.jfr.FlightRecorder", false, FlightRecording.class.getClassLoader());
      return true;
    } catch (ClassNotFoundException _) {
      return false;
    }
  }

  private static boolean isOn() {
    return PRESENT && FlightRecorder.isInitialized();
  }

  static void connected(StatusRow row, TransportPath path) {
    if (isOn()) {
      FlightEvent.CONNECTED.commit(
          row.name(), Printable.of(path.toString()), path.protocol(), path.provider());
    }
  }

  static void fellBack(String scheme, InetAddress peer, String code, String reason) {
    if (isOn()) {
      FlightEvent.FALLBACK.commit(scheme, peer.getHostAddress(), code, reason);
    }
  }

  static void failed(String scheme, String peer, String code, IOException cause) {
    if (isOn()) {
      FlightEvent.CONNECT_FAILED.commit(scheme, Printable.of(peer), code, Printable.message(cause));
    }
  }

  static void stalled(StatusRow row, String cause, long nanos) {
    if (isOn()) {
      FlightEvent.STALL.commit(row.name(), Printable.of(cause), nanos);
    }
  }

  static void closed(
      StatusRow row,
      TransportPath path,
      Ledger.Traffic traffic,
      long dropped,
      String cause,
      String reason) {
    if (isOn()) {
      FlightEvent.CLOSED.commit(
          row.name(),
          Printable.of(path.toString()),
          traffic.sentBytes(),
          traffic.receivedBytes(),
          dropped,
          cause,
          reason);
    }
  }
}
