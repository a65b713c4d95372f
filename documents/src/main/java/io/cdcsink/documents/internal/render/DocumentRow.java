package io.cdcsink.documents.internal.render;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.ColumnType;
import io.cdcsink.change.Row;
import io.cdcsink.change.Schema;
import io.cdcsink.documents.internal.definition.Part;
import io.cdcsink.documents.internal.state.RowSchema;
import io.cdcsink.internal.decode.record.JsonRow;
import io.cdcsink.internal.json.JsonSlice;
import io.cdcsink.internal.shared.JoinedRow;
import io.cdcsink.internal.shared.Measured;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A document, or a row within one. Its columns stay JSON until someone reads one. It is immutable
 * once the loader has added its fields.
 */
final class DocumentRow extends Row implements Measured {
  /** What a row counts for at least, since many small rows fill the heap too. */
  static final int LEAST_BYTES = 128;

  private static final int HEAP_PER_BYTE = 6;
  private static final byte[] NULL = "null".getBytes(UTF_8);

  private final Part part;
  private final JsonRow columns;
  private final Schema schema;
  private final List<List<DocumentRow>> fields;
  private long size;
  private long rows = 1;
  private @Nullable Part ambiguous;
  private volatile @Nullable Map<String, @Nullable Object> decoded;

  DocumentRow(Part part, JsonRow whole, Schema schema) {
    this.part = part;
    this.schema = schema;
    columns = shown(part, whole);
    fields = new ArrayList<>(part.fields().size());
    size = Math.max(LEAST_BYTES, columns.json().length());
  }

  private static JsonRow shown(Part part, JsonRow whole) {
    JsonSlice json = whole.json();
    if (part.columns == null && !hasColumnNamedAsField(part, json)) {
      return whole;
    }
    Map<String, JsonSlice> kept = new LinkedHashMap<>();
    for (String column : part.columns == null ? json.names() : part.columns) {
      // A row from before a column was added shows the column as the source does.
      kept.put(column, requireNonNullElse(json.get(column), JsonSlice.NULL));
    }
    part.fields().forEach(field -> kept.remove(field.name));
    return new JsonRow(JsonSlice.object(kept), whole.schema());
  }

  private static boolean hasColumnNamedAsField(Part part, JsonSlice json) {
    for (Part field : part.fields()) {
      if (json.has(field.name)) {
        return true;
      }
    }
    return false;
  }

  /**
   * The types of the columns that are shown. A field is JSON to a sink that has no nested types.
   */
  static Schema schemaOf(Part part, Schema whole) {
    Map<String, ColumnType> types = new LinkedHashMap<>(whole.types());
    if (part.columns != null) {
      types.keySet().retainAll(part.columns);
    }
    part.fields().forEach(field -> types.put(field.name, ColumnType.of(ColumnType.Kind.JSON)));
    return RowSchema.withTypes(whole, types);
  }

  /** Takes the rows of the part's next field, which have their own fields already. */
  void addField(List<DocumentRow> matches) {
    Part field = part.fields().get(fields.size());
    fields.add(matches);
    ambiguous = !field.many && matches.size() > 1 ? field : ambiguous;
    for (DocumentRow match : matches) {
      // Shared rows multiply with each level.
      size = Math.min(size + match.size, Integer.MAX_VALUE);
      rows = Math.min(rows + match.rows, Integer.MAX_VALUE);
      ambiguous = ambiguous == null ? match.ambiguous : ambiguous;
    }
  }

  /** About the bytes of its JSON. */
  long size() {
    return size;
  }

  /** A field that holds one row and matches several, at any depth; null if there is none. */
  @Nullable Part ambiguous() {
    return ambiguous;
  }

  @Override
  public long heapBytes() {
    return size + rows * LEAST_BYTES * HEAP_PER_BYTE;
  }

  @Override
  public Schema schema() {
    return schema;
  }

  @Override
  public Map<String, @Nullable Object> toMap() {
    Map<String, @Nullable Object> values = decoded;
    if (values == null) {
      Map<String, @Nullable Object> all = new LinkedHashMap<>();
      for (int i = 0; i < columns.json().size(); i++) {
        all.put(columns.json().name(i), columns.cell(i));
      }
      for (int i = 0; i < fields.size(); i++) {
        Part field = part.fields().get(i);
        List<JoinedRow> matches = fields.get(i).stream().map(JoinedRow::new).toList();
        all.put(field.name, field.many ? matches : matches.isEmpty() ? null : matches.get(0));
      }
      values = Collections.unmodifiableMap(all);
      decoded = values;
    }
    return values;
  }

  @Override
  public byte[] toJson() {
    var out = new Output((int) size);
    write(out);
    return out.toByteArray();
  }

  private static final class Output extends ByteArrayOutputStream {
    Output(int size) {
      super(size);
    }

    void reopenObject() {
      count--;
    }
  }

  private void write(Output out) {
    columns.writeJson(out::write);
    if (fields.isEmpty()) {
      return;
    }
    out.reopenObject();
    for (int i = 0; i < fields.size(); i++) {
      if (i > 0 || columns.json().size() > 0) {
        out.write(',');
      }
      Part field = part.fields().get(i);
      out.writeBytes(field.jsonName());
      out.write(':');
      writeField(field, fields.get(i), out);
    }
    out.write('}');
  }

  private static void writeField(Part field, List<DocumentRow> matches, Output out) {
    if (field.many) {
      out.write('[');
      for (int i = 0; i < matches.size(); i++) {
        if (i > 0) {
          out.write(',');
        }
        matches.get(i).write(out);
      }
      out.write(']');
    } else if (matches.isEmpty()) {
      out.writeBytes(NULL);
    } else {
      matches.get(0).write(out);
    }
  }
}
