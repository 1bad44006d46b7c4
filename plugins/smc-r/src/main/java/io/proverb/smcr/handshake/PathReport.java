package io.proverb.smcr.handshake;

import io.proverb.plugin.Endpoint;
import io.proverb.settings.Units;
import io.proverb.smcr.group.Reservation;
import io.proverb.smcr.link.GroupTerms;
import io.proverb.smcr.link.Link;
import io.proverb.smcr.settings.Options;
import io.proverb.smcr.wire.Clc;
import io.proverb.verbs.Device;
import java.util.HashMap;
import java.util.Map;

/** Tells the application what its connection got, and where that is not what it asked for. */
final class PathReport {
  private PathReport() {}

  static Map<String, String> negotiated(Reservation reservation, Clc.Ring target) {
    Link link = reservation.link();
    GroupTerms terms = reservation.group().terms();
    Map<String, String> values = new HashMap<>();
    values.put("max-send-wr", String.valueOf(link.queues().sends().size()));
    values.put("max-recv-wr", String.valueOf(link.queues().receives().size()));
    values.put("rmb-size", Units.formatSize(reservation.memory().ringBytes()));
    values.put("peer-rmb-size", Units.formatSize(target.size()));
    values.put("rnr-credits", String.valueOf(link.sender.credits().isEnabled()));
    values.put("shared-cursors", String.valueOf(reservation.sharesCursors()));
    values.put("max-links", String.valueOf(terms.limits().links()));
    values.put("max-group-connections", String.valueOf(terms.limits().connections()));
    if (terms.version().isV2()) {
      values.put("eid", terms.eid());
    }
    return values;
  }

  static void addNotes(
      HandshakeContext context, Endpoint endpoint, Reservation reservation, Options asked) {
    Link link = reservation.link();
    Options kept = reservation.group().options();
    Device device = link.port.device();
    if (!link.queues().note().isEmpty()) {
      endpoint.note(link.queues().note());
    }
    if (asked.sends != kept.sends || asked.receives(device) != kept.receives(device)) {
      endpoint.note(
          "this connection joined a link group, which keeps the max-send-wr and max-recv-wr that it was made with");
    }
    int sends = link.queues().sends().size();
    int receives = link.queues().receives().size();
    // Rule 8: what matters is each end's sends against the other's receives, and a peer without
    // credits tells neither. So the measure is what Linux has by default, not this end's own ratio.
    if (!link.sender.credits().isEnabled()
        && (sends > Options.DEFAULT_SENDS || receives < Options.DEFAULT_RECEIVES)) {
      String warning =
          ("max-send-wr=%d and max-recv-wr=%d invite receiver-not-ready stalls on an SMC-R link without"
                  + " credits, as to Linux; use at most 16 and at least 48")
              .formatted(sends, receives);
      endpoint.note(warning);
      context.warnOnce(warning);
    }
  }
}
