package io.proverb.core.status;

import io.proverb.Status;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * The form in which one process hands its status to another: deflated, counted strings and numbers.
 */
final class StatusCodec {
  private static final int VERSION = 1;

  private StatusCodec() {}

  static byte[] encode(List<Status> rows) {
    var bytes = new ByteArrayOutputStream();
    try (var out = new DataOutputStream(new DeflaterOutputStream(bytes))) {
      out.writeByte(VERSION);
      out.writeInt(rows.size());
      for (Status row : rows) {
        out.writeUTF(row.kind());
        out.writeUTF(row.name());
        out.writeInt(row.attributes().size());
        for (var attribute : row.attributes().entrySet()) {
          out.writeUTF(attribute.getKey());
          out.writeUTF(
              attribute.getValue().substring(0, Math.min(attribute.getValue().length(), 8192)));
        }
        out.writeInt(row.counters().size());
        for (var counter : row.counters().entrySet()) {
          out.writeUTF(counter.getKey());
          out.writeLong(counter.getValue());
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  static List<Status> decode(byte[] bytes) throws IOException {
    try (var in = new DataInputStream(new InflaterInputStream(new ByteArrayInputStream(bytes)))) {
      int version = in.readUnsignedByte();
      if (version != VERSION) {
        throw new ProtocolException(
            "that process reports in format "
                + version
                + "; use the proverb command of its release");
      }
      List<Status> rows = new ArrayList<>();
      for (int count = in.readInt(); count > 0; count--) {
        String kind = text(in);
        String name = text(in);
        Map<String, String> attributes = new HashMap<>();
        for (int n = in.readInt(); n > 0; n--) {
          attributes.put(text(in), text(in));
        }
        Map<String, Long> counters = new HashMap<>();
        for (int n = in.readInt(); n > 0; n--) {
          counters.put(text(in), in.readLong());
        }
        rows.add(new Status(kind, name, attributes, counters));
      }
      return rows;
    }
  }

  private static String text(DataInputStream in) throws IOException {
    return Printable.of(in.readUTF());
  }
}
