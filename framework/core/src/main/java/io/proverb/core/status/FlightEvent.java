package io.proverb.core.status;

import java.util.List;
import jdk.jfr.AnnotationElement;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Event;
import jdk.jfr.EventFactory;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;
import jdk.jfr.ValueDescriptor;

/**
 * The types of Flight Recorder event. They are made at run time, because the recorder rewrites a
 * subclass of {@link Event} to call its own internals, which a bundle's class loader cannot see.
 */
final class FlightEvent {
  static final FlightEvent CONNECTED =
      new FlightEvent(
          "Connected",
          "Connection Made",
          text("connection"),
          text("path"),
          text("protocol"),
          text("provider"));
  static final FlightEvent FALLBACK =
      new FlightEvent(
          "Fallback",
          "Fallback to TCP",
          text("protocol"),
          text("peer"),
          text("code"),
          text("reason"));
  static final FlightEvent CONNECT_FAILED =
      new FlightEvent(
          "ConnectFailed",
          "Connection Not Made",
          text("protocol"),
          text("peer"),
          text("code"),
          text("reason"));
  static final FlightEvent STALL =
      new FlightEvent("Stall", "Long Stall", text("connection"), text("cause"), time("waited"));
  static final FlightEvent CLOSED =
      new FlightEvent(
          "Closed",
          "Connection Closed",
          text("connection"),
          text("path"),
          bytes("sent"),
          bytes("received"),
          bytes("dropped"),
          text("cause"),
          text("reason"));

  private final EventFactory factory;

  private FlightEvent(String name, String label, ValueDescriptor... fields) {
    factory =
        EventFactory.create(
            List.of(
                new AnnotationElement(Name.class, "io.proverb." + name),
                new AnnotationElement(Label.class, label),
                new AnnotationElement(Category.class, new String[] {"Proverb"}),
                new AnnotationElement(StackTrace.class, false)),
            List.of(fields));
  }

  private static ValueDescriptor text(String name) {
    return new ValueDescriptor(String.class, name);
  }

  private static ValueDescriptor bytes(String name) {
    return new ValueDescriptor(
        long.class, name, List.of(new AnnotationElement(DataAmount.class, DataAmount.BYTES)));
  }

  private static ValueDescriptor time(String name) {
    return new ValueDescriptor(
        long.class, name, List.of(new AnnotationElement(Timespan.class, Timespan.NANOSECONDS)));
  }

  /** Records an event with a value for each field, if a recording wants it. */
  void commit(Object... values) {
    Event event = factory.newEvent();
    for (int field = 0; field < values.length; field++) {
      event.set(field, values[field]);
    }
    event.commit();
  }
}
