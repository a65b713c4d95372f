package io.cdcsink.postgres.internal.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.cdcsink.change.ColumnType;
import io.cdcsink.change.Schema;
import io.cdcsink.failure.SetupException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A target as the catalog describes it.
 *
 * @param name with its schema, as SQL spells it
 * @param fingerprint changes when its definition does
 * @param types those of the columns whose values a stream without schemas leaves encoded
 * @param keys its unique indexes on plain columns, the primary key first
 * @param parents the names of the tables that it references
 */
public record TargetTable(
    String name,
    String fingerprint,
    List<Column> columns,
    Map<String, Column> byName,
    Schema types,
    List<UniqueKey> keys,
    List<String> parents) {

  static TargetTable of(
      String name,
      String fingerprint,
      List<Column> columns,
      List<UniqueKey> keys,
      List<String> parents) {
    Map<String, Column> byName = new HashMap<>();
    Map<String, ColumnType> types = new HashMap<>();
    for (Column column : columns) {
      byName.put(column.name(), column);
      if (column.type() != null && column.type().isEncoded()) {
        types.put(column.name(), column.type());
      }
    }
    return new TargetTable(
        name, fingerprint, columns, byName, Schema.of(types).withBase64Decimals(), keys, parents);
  }

  /**
   * The target's column for a source column: the one of that name, or else the only one that
   * differs from it in case alone, as Oracle's ID does from id.
   */
  public @Nullable Column columnFor(String source, Set<String> allSources) {
    Column exact = byName.get(source);
    if (exact != null) {
      return exact;
    }
    List<Column> alike = columns.stream().filter(c -> c.name().equalsIgnoreCase(source)).toList();
    return alike.size() == 1 && allSources.stream().filter(source::equalsIgnoreCase).count() == 1
        ? alike.get(0)
        : null;
  }

  /**
   * The columns that stand for the source's key here: its own if the table has them, else, as for a
   * renamed or plain-text key, the primary key. Any other choice could merge rows or strand them.
   */
  public RowKey keyFor(Set<String> sourceKey) {
    return findKey(sourceKey)
        .orElseThrow(
            () ->
                new SetupException(
                    ("Table %s needs a primary key or unique index, not deferrable, on exactly the source's key%s."
                            + " Add one, or declare the key that it has (key, under tables in YAML).")
                        .formatted(name, sourceKey.isEmpty() ? "" : " " + sourceKey)));
  }

  /** The source's key with one more column if the table has such a key, and else without. */
  public RowKey keyFor(Set<String> sourceKey, Column optional) {
    Set<String> longer = new HashSet<>(sourceKey);
    longer.add(optional.name());
    return findKey(longer)
        .filter(key -> !sourceKey.isEmpty() && key.columns().contains(optional))
        .orElseGet(() -> keyFor(sourceKey));
  }

  private Optional<RowKey> findKey(Set<String> sourceKey) {
    Set<String> own =
        sourceKey.stream()
            .map(source -> columnFor(source, sourceKey))
            .filter(Objects::nonNull)
            .map(Column::name)
            .collect(toSet());
    boolean byOwnNames = !sourceKey.isEmpty() && own.size() == sourceKey.size();
    Predicate<UniqueKey> fits =
        key ->
            byOwnNames
                ? Set.copyOf(key.columns()).equals(own)
                : key.primary()
                    && (sourceKey.isEmpty() || key.columns().size() == sourceKey.size());
    // Of several indexes on these columns, the index with the loosest equality decides.
    return keys.stream()
        .filter(key -> !key.deferrable() && fits.test(key))
        .min(Comparator.comparingLong(key -> -key.caseBlindColumns()))
        .map(key -> RowKey.of(key, named(key.columns())));
  }

  public List<UniqueKey> deferrableKeys() {
    return keys.stream().filter(UniqueKey::deferrable).toList();
  }

  public List<Column> named(List<String> names) {
    return names.stream().map(column -> requireNonNull(byName.get(column))).toList();
  }
}
