package io.cdcsink.database.internal.table;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.failure.SetupException;
import io.cdcsink.source.database.StreamedTable;
import io.debezium.relational.TableId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How the stream's newest rows compare with the database's rows of the same keys, in one form. */
final class Comparison {
  private final Table table;
  private final StreamedTable.Shown shown;
  private final RowForm form;
  private final TableId id;
  private final Map<String, List<Pair>> cells = new HashMap<>();
  private int agreements;
  private boolean isExact = true;

  private record Pair(@Nullable String streamed, @Nullable String stored) {
    boolean agrees() {
      return Objects.equals(streamed, stored);
    }

    boolean agreesOnMaskLikeValue() {
      return agrees() && stored != null && stored.matches("\\*+|[0-9a-f]+");
    }

    boolean isCutTo(int length) {
      return stored != null
          && stored.length() > length
          && stored.substring(0, length).equals(streamed);
    }
  }

  /** {@code empty} has the types of the form's rows, whether or not any was found. */
  Comparison(
      Table table,
      StreamedTable.Shown shown,
      RowForm form,
      List<Change> stored,
      Row empty,
      TableId id) {
    this.table = table;
    this.shown = shown;
    this.form = form;
    this.id = id;
    List<String> fields = form.fields();
    shown.columns().forEach(column -> count(fields.contains(column)));
    if (shown.samples().isEmpty()) {
      Map<String, String> types = shown.typesOf().apply(empty);
      shown.storedTypes().forEach((column, type) -> count(type.equals(types.get(column))));
      return;
    }
    shown
        .samples()
        .get(0)
        .row()
        .schema()
        .types()
        .forEach((column, type) -> count(type.equals(empty.schema().types().get(column))));
    Map<Key, Row> rows = new HashMap<>();
    stored.forEach(change -> rows.put(form.keyOf(change), change.row()));
    for (Change sample : shown.samples()) {
      Row row = rows.get(form.keyOf(sample));
      count(row != null);
      for (String column : row == null ? Set.<String>of() : sample.row().columns()) {
        var pair = new Pair(sample.row().text(column), requireNonNull(row).text(column));
        cells.computeIfAbsent(column, name -> new ArrayList<>()).add(pair);
        count(pair.agrees());
      }
    }
  }

  private void count(boolean agrees) {
    agreements += agrees ? 1 : 0;
    isExact &= agrees;
  }

  int agreements() {
    return agreements;
  }

  boolean isExact() {
    return isExact;
  }

  void requireSameColumnsAndKey() {
    Set<String> lacking = new TreeSet<>(shown.columns());
    form.fields().forEach(lacking::remove);
    if (!lacking.isEmpty()) {
      throw new SetupException(
          ("The stream's newest row of %s has the columns %s, which the source database does not give."
                  + " After a migration, change one row of the table. A transform of the connector's"
                  + " that adds or renames columns cannot be repeated.")
              .formatted(table, lacking));
    }
    Change newest = shown.samples().isEmpty() ? null : shown.samples().get(0);
    if (newest != null && !form.hasDeclaredKey() && !form.keyOf(newest).equals(newest.key())) {
      throw new SetupException(
          "The stream's keys for %s are not made of its key's columns. Declare the key: key, under tables in YAML."
              .formatted(table));
    }
  }

  /** With no schemas, few connectors keep the default mode, whose decimals are unreadable bytes. */
  void requireKnownDecimals() {
    if (shown.samples().isEmpty() && !shown.hasSchemas() && form.assumesDecimalMode()) {
      throw new SetupException(
          ("The log shows no row of %s, so the form of its decimals is unknown. Change one row of the"
                  + " table, or give the connector's decimal.handling.mode (precise, double or string)"
                  + " under sourceDatabase.connector.")
              .formatted(table));
    }
  }

  /**
   * The properties that repeat the connector's masks of asterisks.
   *
   * @throws SetupException if the stream hides a column in any other way that the form lacks
   */
  Map<String, String> masks() {
    Map<String, String> masks = new HashMap<>();
    for (String column : form.fields()) {
      if (form.masks(column) || !isHidden(column)) {
        continue;
      }
      Set<String> values = streamedValues(column);
      String only = values.size() == 1 ? values.iterator().next() : "?";
      if (!only.matches("\\**")) {
        throw new SetupException(
            ("The connector seems to mask or cut short column %s of %s. Give its properties, with"
                    + " topic.prefix and each column.mask.* and column.truncate.*, under"
                    + " sourceDatabase.connector.")
                .formatted(column, table));
      }
      masks.merge(
          "column.mask.with." + only.length() + ".chars",
          (id + "." + form.column(column).name()).replaceAll("[^\\w]", "."),
          (others, name) -> others + "," + name);
    }
    return masks;
  }

  /** The columns that may be masked, though no value of the stream's says so. */
  Set<String> possiblyMasked() {
    return shown.masked().stream()
        .filter(column -> !shown.hasSchemas() && !form.hasAllProperties())
        .filter(column -> form.fields().contains(column) && form.isText(column))
        .filter(column -> !form.masks(column) && longestValue(column) == 0)
        .collect(toCollection(TreeSet::new));
  }

  private boolean isHidden(String column) {
    boolean marked = shown.masked().contains(column);
    if (shown.hasSchemas()) {
      return marked;
    }
    int longest = longestValue(column);
    if (form.hasAllProperties() || !form.isText(column) || longest == 0) {
      return false;
    }
    List<Pair> pairs = cells.getOrDefault(column, List.of());
    // A hash is cut to the width of its column.
    String narrowHash = "[0-9a-f]{" + longest + "}";
    boolean couldBeNarrowHash =
        longest == form.column(column).length()
            && streamedValues(column).stream().allMatch(value -> value.matches(narrowHash));
    // Rows from before the connector got its mask agree too, but look like no mask.
    return pairs.stream().anyMatch(pair -> pair.isCutTo(longest))
        || ((marked || couldBeNarrowHash) && pairs.stream().noneMatch(Pair::agreesOnMaskLikeValue));
  }

  private int longestValue(String column) {
    return streamedValues(column).stream().mapToInt(String::length).max().orElse(0);
  }

  private Set<String> streamedValues(String column) {
    return shown.samples().stream()
        .flatMap(sample -> Stream.ofNullable(sample.row().text(column)))
        .collect(toSet());
  }
}
