package io.cdcsink.iceberg.internal.column;

import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.iceberg.internal.column.Slot.Role;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Gives each slot a field of a history. A source column has the field of its name, and one more,
 * such as price__as_string, for each type of value that the first cannot hold. No field is ever
 * dropped, renamed or narrowed, so old rows keep their meaning.
 */
public final class Fields {
  public static final int MOST = 2_000;
  private static final Pattern FURTHER =
      Pattern.compile(
          "(.*)__as_(boolean|int|long|float|double|decimal|date|time|timestamp|timestamptz|string|uuid|binary|list)(_\\d+)?",
          Pattern.DOTALL);

  private record Field(String name, Type type) {}

  private final Map<String, List<Field>> byColumn = new HashMap<>();
  private final Set<String> lowerCaseNames = new HashSet<>();

  public Fields(Schema schema) {
    schema.columns().forEach(field -> add(new Field(field.name(), field.type())));
  }

  /** The source column whose values a field holds. Null for the history's own columns. */
  public static @Nullable String columnOf(String field) {
    Matcher further = FURTHER.matcher(field);
    return field.startsWith(HistoryColumns.PREFIX)
        ? null
        : further.matches() ? further.group(1) : field;
  }

  /** Refuses a source column whose name would pass for one of the sink's own. */
  public static void checkName(String column) {
    if (column.isEmpty() || !column.equals(columnOf(column))) {
      throw new BadChangeException(
          "a column is named '%s', but a history keeps empty names, _cdc_* and *__as_TYPE for itself. Rename the column for this sink"
              .formatted(column));
    }
  }

  /** Adds or widens the table's fields until each slot has one. */
  public static void evolve(Table table, List<Slot> slots) {
    var fields = new Fields(table.schema());
    UpdateSchema update = table.updateSchema();
    boolean changed = false;
    for (Slot slot : slots.stream().sorted(Comparator.comparing(Slot::role)).toList()) {
      if (slot.role() != Role.DELETED_KEY && fields.fieldOf(slot) == null) {
        fields.provide(slot, update);
        changed = true;
      }
    }
    if (changed && fields.lowerCaseNames.size() > MOST) {
      throw new SetupException(
          "%s would have more than %d columns. Choose the columns to keep for this sink."
              .formatted(table.name(), MOST));
    } else if (changed) {
      update.commit();
    }
  }

  /** The name of the field that holds the slot's values; null if there is none. */
  public @Nullable String fieldOf(Slot slot) {
    List<Field> fields = byColumn.getOrDefault(slot.column(), List.of());
    for (Field field : fields) {
      if (holds(field.type, slot.type())) {
        return field.name;
      }
    }
    return fields.stream()
        .filter(field -> slot.role() == Role.WHOLE_NUMBER && field.type instanceof Types.DoubleType)
        .map(Field::name)
        .findFirst()
        .orElse(null);
  }

  private void provide(Slot slot, UpdateSchema update) {
    List<Field> fields = byColumn.getOrDefault(slot.column(), List.of());
    for (int i = 0; i < fields.size(); i++) {
      Field narrow = fields.get(i);
      if (holds(slot.type(), narrow.type)) {
        update.updateColumn(narrow.name, slot.type().asPrimitiveType());
        fields.set(i, new Field(narrow.name, slot.type()));
        return;
      }
    }
    String name = freeName(slot);
    update.addColumn(null, name, slot.type());
    add(new Field(name, slot.type()));
  }

  /** Most engines take names that differ only in letter case for one. */
  private String freeName(Slot slot) {
    String further = slot.column() + "__as_" + slot.type().toString().replaceFirst("[(<].*", "");
    String name = slot.column();
    for (int i = 1; lowerCaseNames.contains(name.toLowerCase(Locale.ROOT)); i++) {
      name = i == 1 ? further : further + "_" + i;
    }
    return name;
  }

  private void add(Field field) {
    lowerCaseNames.add(field.name.toLowerCase(Locale.ROOT));
    String column = columnOf(field.name);
    if (column != null) {
      byColumn.computeIfAbsent(column, none -> new ArrayList<>()).add(field);
    }
  }

  private static boolean holds(Type field, Type value) {
    return (field.isListType() && value.isListType())
        ? field.asListType().elementType().equals(value.asListType().elementType())
        : field.isPrimitiveType()
            && value.isPrimitiveType()
            && TypeUtil.isPromotionAllowed(value, field.asPrimitiveType());
  }
}
