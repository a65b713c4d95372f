package io.cdcsink.iceberg.internal.commit;

import io.cdcsink.change.Operation;
import io.cdcsink.iceberg.internal.column.Fields;
import io.cdcsink.iceberg.internal.column.HistoryColumns;
import io.cdcsink.iceberg.internal.column.Slot;
import io.cdcsink.iceberg.internal.stage.StagedChange;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.util.Utf8;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Lays staged changes out as rows of their history. */
final class HistoryRows {
  private static final Map<Operation, Utf8> OPERATIONS =
      Stream.of(Operation.values())
          .collect(
              Collectors.toMap(
                  same -> same, operation -> new Utf8(HistoryColumns.textOf(operation))));

  private final List<Slot> slots;
  private final List<NestedField> fields;
  private final Map<String, String> columnByField = new LinkedHashMap<>();

  /** Each slot's place in a row; -1 if it has none. */
  private final int[] places;

  private final int[] own;
  private final GenericRecord row;
  private final long firstSequence;

  HistoryRows(Schema schema, List<Slot> slots, long firstSequence) {
    this.slots = slots;
    this.firstSequence = firstSequence;
    fields = schema.columns();
    row = GenericRecord.create(schema);
    var names = new Fields(schema);
    places =
        slots.stream()
            .map(names::fieldOf)
            .mapToInt(name -> name == null ? -1 : HistoryColumns.indexIn(schema, name))
            .toArray();
    own = HistoryColumns.indexesIn(schema);
    for (NestedField field : fields) {
      String column = Fields.columnOf(field.name());
      if (column != null) {
        columnByField.put(field.name(), column);
      }
    }
  }

  /** The row is used again by the next call. */
  StructLike of(StagedChange change) {
    for (int i = 0; i < fields.size(); i++) {
      row.set(i, null);
    }
    // In the order of HistoryColumns.SCHEMA.
    row.set(own[0], OPERATIONS.get(change.operation()));
    row.set(own[1], change.key());
    row.set(own[2], change.version());
    row.set(own[3], firstSequence + change.index());
    row.set(own[4], change.sourceTime());
    row.set(own[5], change.position());
    row.set(own[6], change.listed() == null ? null : fieldsSetBy(change));
    change.forEachCell(slots, this::put);
    return row;
  }

  private List<String> fieldsSetBy(StagedChange change) {
    return columnByField.entrySet().stream()
        .filter(field -> change.sets(field.getValue()))
        .map(Map.Entry::getKey)
        .toList();
  }

  private void put(Object value, int slot) {
    int place = places[slot];
    if (place >= 0) {
      row.set(place, widened(value, fields.get(place).type()));
    }
  }

  private static Object widened(Object value, Type type) {
    if (type instanceof Types.LongType && value instanceof Integer number) {
      return number.longValue();
    } else if (type instanceof Types.DoubleType && value instanceof Number number) {
      return number.doubleValue();
    }
    return value;
  }
}
