package io.cdcsink.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.cdcsink.change.ColumnType.Kind;
import io.cdcsink.postgres.internal.Sql;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A target as we write it: by these key columns, with its guards under this id. */
final class Mirror {
  private final int id;
  private final TargetTable table;
  private final List<Column> key;
  private final SourceValues values;

  Mirror(int id, TargetTable table, List<Column> key, boolean sameTypes) {
    values = new SourceValues(table, sameTypes);
    this.id = id;
    this.table = table;
    this.key = key;
  }

  int id() {
    return id;
  }

  TargetTable table() {
    return table;
  }

  List<Column> key() {
    return key;
  }

  SourceValues values() {
    return values;
  }

  /**
   * A row's key in its guard: the value itself, or an array of several. A truncate casts it back.
   */
  String guardKey(@Nullable String[] cells) {
    return key.size() == 1
        ? canonical(key.get(0), cells)
        : key.stream()
            .map(column -> Sql.element(canonical(column, cells)))
            .collect(joining(",", "{", "}"));
  }

  /** SQL that matches a row of {@code t} with the key of a guard. */
  String matchesGuardKey(String guardKey) {
    return IntStream.range(0, key.size())
        .mapToObj(
            i ->
                "t.%s = %s%s"
                    .formatted(
                        key.get(i).quoted(),
                        key.size() == 1 ? guardKey : "(%s::text[])[%d]".formatted(guardKey, i + 1),
                        key.get(i).cast()))
        .collect(joining(" AND "));
  }

  /** One row must have one guard, even after the source has changed a key's scale or case. */
  private static String canonical(Column column, @Nullable String[] cells) {
    String text = requireNonNull(cells[column.index()]);
    return switch (column.isArray() ? Kind.TEXT : column.kind()) {
      case DECIMAL -> text.replaceFirst("^(-?\\d+)(?:\\.0*|(\\.\\d*[1-9])0+)$", "$1$2");
      case UUID -> text.toLowerCase(Locale.ROOT);
      default -> text;
    };
  }
}
