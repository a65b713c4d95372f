package io.cdcsink.search.internal.document;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Json;
import io.cdcsink.search.internal.guard.Documents.Absent;
import io.cdcsink.search.internal.guard.Documents.Address;
import io.cdcsink.search.internal.guard.Documents.Below;
import io.cdcsink.search.internal.guard.Documents.Lookup;
import io.cdcsink.search.internal.guard.Documents.Revision;
import io.cdcsink.search.internal.guard.Documents.Write;
import io.cdcsink.search.internal.guard.StoredGuards;
import java.nio.ByteBuffer;
import java.util.List;

/** Writes the bodies of {@code mget} and {@code bulk}, whose URL names a default index. */
final class Requests {
  private Requests() {}

  static ByteBuffer mget(String defaultIndex, List<Lookup> lookups) {
    var json = new StringBuilder(48 * lookups.size()).append("{\"docs\":[");
    for (Lookup lookup : lookups) {
      address(json, defaultIndex, lookup.address());
      json.append(lookup.withRow() ? "}," : ",\"_source\":[\"" + StoredGuards.FIELD + "\"]},");
    }
    json.setLength(json.length() - 1);
    return ByteBuffer.wrap(json.append("]}").toString().getBytes(UTF_8));
  }

  static ByteBuffer bulk(String defaultIndex, List<Write> writes) {
    byte[][] actions = new byte[writes.size()][];
    var line = new StringBuilder();
    int size = 0;
    for (int i = 0; i < actions.length; i++) {
      line.setLength(0);
      action(line, defaultIndex, writes.get(i));
      actions[i] = line.toString().getBytes(UTF_8);
      ByteBuffer source = writes.get(i).source();
      size += actions[i].length + (source == null ? 0 : source.limit() + 1);
    }
    ByteBuffer body = ByteBuffer.allocate(size);
    for (int i = 0; i < actions.length; i++) {
      body.put(actions[i]);
      ByteBuffer source = writes.get(i).source();
      if (source != null) {
        body.put(source.array(), source.arrayOffset(), source.limit()).put((byte) '\n');
      }
    }
    return body.flip();
  }

  private static void action(StringBuilder json, String defaultIndex, Write write) {
    json.append(
        write.source() == null
            ? "{\"delete\":"
            : write.condition() instanceof Absent ? "{\"create\":" : "{\"index\":");
    address(json, defaultIndex, write.address());
    if (write.condition() instanceof Revision revision) {
      json.append(",\"if_seq_no\":").append(revision.seqNo());
      json.append(",\"if_primary_term\":").append(revision.primaryTerm());
    } else if (write.condition() instanceof Below below) {
      json.append(",\"version_type\":\"external\",\"version\":").append(below.version());
    }
    if (write.pipeline() != null) {
      quote(json.append(",\"pipeline\":"), write.pipeline());
    }
    json.append("}}\n");
  }

  /** Opens an object, and leaves it open. */
  private static void address(StringBuilder json, String defaultIndex, Address address) {
    quote(json.append("{\"_id\":"), address.id());
    if (!address.index().equals(defaultIndex)) {
      quote(json.append(",\"_index\":"), address.index());
    }
    if (address.routing() != null) {
      quote(json.append(",\"routing\":"), address.routing());
    }
  }

  private static void quote(StringBuilder json, String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < ' ' || c > '~' || c == '"' || c == '\\') {
        json.append(Json.of(text).text());
        return;
      }
    }
    json.append('"').append(text).append('"');
  }
}
