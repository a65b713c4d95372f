package io.cdcsink.internal.migration;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.internal.json.JsonSlice;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table's columns as one record shows them, and what a change in them did to older rows. */
record Columns(Map<String, Column> byName) {
  private static final String UNKNOWN = "";
  private static final Set<String> LOSSLESS = Set.of("int8", "int16", "int32", "int64");

  /**
   * One column.
   *
   * @param labels digests of an enum's labels, since the checkpoint holds no values
   * @param fillsOldRows whether adding it gave the rows that were there a value
   */
  record Column(String type, List<String> labels, boolean fillsOldRows) {

    static Column of(JsonSlice field) {
      JsonSlice parameters = requireNonNullElse(field.get("parameters"), JsonSlice.EMPTY);
      List<String> labels =
          Stream.ofNullable(parameters.text("allowed"))
              .flatMap(allowed -> Stream.of(allowed.split(",", -1)))
              .map(label -> Integer.toUnsignedString(label.hashCode(), Character.MAX_RADIX))
              .toList();
      return new Column(
          typeOf(field),
          labels,
          field.get("default") != null || "false".equals(field.text("optional")));
    }

    private static String typeOf(JsonSlice field) {
      JsonSlice items = field.get("items");
      if (items != null) {
        return typeOf(items) + "[]";
      }
      String name = requireNonNullElse(field.text("name"), String.valueOf(field.text("type")));
      String scale = requireNonNullElse(field.get("parameters"), JsonSlice.EMPTY).text("scale");
      return name.substring(name.lastIndexOf('.') + 1) + (scale == null ? "" : "(" + scale + ")");
    }

    /** Parses the text that {@link #toStored()} wrote. */
    static Column parse(String stored) {
      List<String> words = List.of(stored.split(" ", -1));
      return new Column(words.get(0), words.subList(1, words.size()), false);
    }

    String toStored() {
      return labels.isEmpty() ? type : type + " " + String.join(" ", labels);
    }
  }

  /** From the Kafka Connect schema of an envelope, or of a flattened row. */
  static Columns ofSchema(JsonSlice schema) {
    Map<String, Column> columns = new LinkedHashMap<>();
    rowFields(schema).forEach((name, field) -> columns.put(name, Column.of(field)));
    return new Columns(columns);
  }

  static Map<String, JsonSlice> rowFields(JsonSlice schema) {
    Map<String, JsonSlice> fields = fieldsOf(schema);
    JsonSlice after = fields.get("after");
    return after != null && after.has("fields") ? fieldsOf(after) : fields;
  }

  /** By column, those that are known. */
  Map<String, String> types() {
    Map<String, String> types = new LinkedHashMap<>();
    byName.forEach((name, column) -> types.put(name, column.type));
    types.values().removeIf(UNKNOWN::equals);
    return types;
  }

  boolean haveTypes() {
    return byName.values().stream().noneMatch(column -> column.type.equals(UNKNOWN));
  }

  private static Map<String, JsonSlice> fieldsOf(JsonSlice struct) {
    Map<String, JsonSlice> fields = new LinkedHashMap<>();
    for (JsonSlice field : requireNonNullElse(struct.get("fields"), JsonSlice.EMPTY).values()) {
      fields.put(String.valueOf(field.text("field")), field);
    }
    return fields;
  }

  /** From a record with no schema, which shows names alone. */
  static Columns ofNames(JsonSlice row, Change change) {
    Map<String, Column> columns = new LinkedHashMap<>();
    Stream.concat(row.byName().keySet().stream(), change.missingColumns().stream())
        .forEach(name -> columns.put(name, new Column(UNKNOWN, List.of(), false)));
    return new Columns(columns);
  }

  /** Whether the row, with the columns that its change lacks, has just these names. */
  boolean areNamesOf(JsonSlice row, Change change) {
    boolean same = byName.size() == row.size() + change.missingColumns().size();
    for (int i = 0; same && i < row.size(); i++) {
      same = byName.containsKey(row.name(i));
    }
    return same;
  }

  /** A sentence for each difference that changed older rows, or may have. */
  List<String> effectsSince(Columns earlier) {
    List<String> effects = new ArrayList<>();
    earlier.byName.keySet().stream()
        .filter(name -> !byName.containsKey(name))
        .forEach(name -> effects.add("Column " + name + " was dropped or renamed."));
    byName.forEach(
        (name, column) -> {
          String effect = effect(earlier.byName.get(name), column);
          if (effect != null) {
            effects.add("Column " + name + " " + effect + ".");
          }
        });
    return effects;
  }

  private static @Nullable String effect(@Nullable Column earlier, Column now) {
    if (earlier == null) {
      return now.type.equals(UNKNOWN)
          ? "was added, and may have a default"
          : now.fillsOldRows ? "was added with a default" : null;
    } else if (earlier.type.equals(UNKNOWN) || now.type.equals(UNKNOWN)) {
      return null;
    } else if (!earlier.type.equals(now.type)) {
      return LOSSLESS.containsAll(List.of(earlier.type, now.type))
          ? null
          : "changed its type from " + earlier.type + " to " + now.type;
    }
    return now.labels.containsAll(earlier.labels) ? null : "had an enum label renamed or removed";
  }
}
