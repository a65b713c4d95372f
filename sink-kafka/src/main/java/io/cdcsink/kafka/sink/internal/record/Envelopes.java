package io.cdcsink.kafka.sink.internal.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.internal.shared.Cache;
import io.cdcsink.internal.shared.PerTable;
import io.cdcsink.internal.shared.Published;
import io.cdcsink.internal.shared.SlicedRow;
import java.io.ByteArrayOutputStream;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Writes a change as the JSON that {@code Formats.cdcsink()} reads. Thread-safe. */
public final class Envelopes {
  private static final PerTable<String> OPENINGS = new PerTable<>(Envelopes::opening);
  private static final Cache<String, String> QUOTED = new Cache<>();

  private Envelopes() {}

  /** Nothing of the source's envelope is copied, since no mapping has shaped that. */
  public static byte[] write(Change change) {
    var head = new StringBuilder(512).append(OPENINGS.get(change.table()));
    head.append(",\"change\":\"").append(word(change.operation()));
    head.append("\",\"version\":\"").append(change.version().encode()).append('"');
    Instant time = change.sourceTime();
    if (time != null && time.getEpochSecond() >= 0) {
      head.append(",\"ts_us\":").append(time.getEpochSecond() * 1_000_000 + time.getNano() / 1_000);
    }
    String transaction = change.transactionId();
    if (transaction != null) {
      head.append(",\"transaction\":").append(quote(transaction));
    }
    appendKey(change.key(), head);
    Row newRow = change.after();
    Row oldRow = publishedBefore(change);
    TypedRow after = newRow == null ? null : TypedRow.of(newRow);
    TypedRow before = oldRow == null ? null : TypedRow.of(oldRow);
    String types =
        after != null ? after.types() : before != null ? before.types() : TypedRow.NO_TYPES;
    head.append(",\"types\":").append(types);
    if (before != null && !before.types().equals(types)) {
      head.append(",\"beforeTypes\":").append(before.types());
    }
    if (change.row().schema().isConnectWithoutSchema()) {
      head.append(",\"schemaless\":true");
    }
    var out = new ByteArrayOutputStream(head.length() + 512);
    out.writeBytes(head.toString().getBytes(UTF_8));
    append(",\"before\":", before, out);
    append(",\"after\":", after, out);
    out.write('}');
    return out.toByteArray();
  }

  private static String word(Operation operation) {
    return switch (operation) {
      case SNAPSHOT -> "snapshot";
      case INSERT -> "insert";
      case UPDATE -> "update";
      case DELETE -> "delete";
      case TRUNCATE -> "truncate";
    };
  }

  private static void append(String field, @Nullable TypedRow typed, ByteArrayOutputStream out) {
    if (typed != null) {
      out.writeBytes(field.getBytes(UTF_8));
      SlicedRow.writeJson(typed.row(), out::write);
    }
  }

  private static void appendKey(Key key, StringBuilder head) {
    if (key.isNone()) {
      return;
    }
    Row columns = key.columns();
    Map<String, @Nullable Object> values = columns.toMap();
    head.append(",\"key\":");
    if (values.isEmpty()) {
      head.append(quote(key.id()));
      return;
    }
    String types;
    if (values.size() == 1 && values.values().iterator().next() instanceof Long) { // most keys
      String name = QUOTED.get(values.keySet().iterator().next(), Envelopes::quote);
      head.append('{').append(name).append(':').append(key.id()).append('}');
      types = TypedRow.stated(columns.schema());
    } else {
      TypedRow typed = TypedRow.of(columns);
      head.append(new String(typed.row().toJson(), UTF_8));
      types = typed.types();
    }
    if (!types.equals(TypedRow.NO_TYPES)) {
      head.append(",\"keyTypes\":").append(types);
    }
  }

  /** The old row, less whatever a mapping has kept out of the new one. */
  private static @Nullable Row publishedBefore(Change change) {
    Row before = change.before();
    Row after = change.after();
    if (before == null) {
      return null;
    } else if (Published.hasUnshapedBefore(change)) {
      // A delete keeps its key's columns, under whatever names a mapping gave them.
      Row key = change.key().columns();
      List<String> parts = key.columns().stream().map(key::text).toList();
      return after != null
          ? null
          : select(
              before,
              c -> parts.contains(before.text(c)) || change.key().id().equals(before.text(c)));
    }
    return after == null || after instanceof SlicedRow ? before : select(before, after::has);
  }

  private static Row select(Row row, Predicate<String> columns) {
    return row.select(row.columns().stream().filter(columns).toList());
  }

  private static String quote(String text) {
    return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
  }

  private static String opening(Table table) {
    return "{\"%s\":%s,\"table\":{\"origin\":%s,\"database\":%s,\"schema\":%s,\"name\":%s}"
        .formatted(
            Published.NAME,
            Published.FORMAT,
            quote(table.origin()),
            quote(table.database()),
            quote(table.schema()),
            quote(table.name()));
  }
}
