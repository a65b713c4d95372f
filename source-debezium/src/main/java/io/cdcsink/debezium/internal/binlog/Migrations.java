package io.cdcsink.debezium.internal.binlog;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.database.internal.mysql.Binlog;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** The DDL that one engine has read, ahead of the records that the pipeline has. Thread-safe. */
final class Migrations {
  /** These change a table's rows or keys, and leave no record of any row. */
  private static final Pattern REPLACES =
      Pattern.compile(
          "(?is)\\bDROP\\s+TABLE\\b|\\bRENAME\\s+(?!\\s|COLUMN\\b|INDEX\\b|KEY\\b)|\\bOR\\s+REPLACE\\s+TABLE\\b"
              + "|\\b(DROP|TRUNCATE|EXCHANGE|CONVERT)\\s+PARTITION\\b|\\b(IMPORT|DISCARD)\\s+TABLESPACE\\b"
              + "|\\bALTER\\s+IGNORE\\b|\\bALTER\\s+TABLE\\b.*\\bPRIMARY\\s+KEY\\b");

  private static final Pattern DROPS_DATABASE =
      Pattern.compile("(?i)\\bDROP\\s+(DATABASE|SCHEMA)\\b");
  private static final Pattern CHANGES_VALUES =
      Pattern.compile(
          "(?i)\\b(DEFAULT|NOT\\s+NULL|MODIFY|CHANGE|RENAME\\s+COLUMN|DROP\\s+(?!INDEX|KEY|FOREIGN|CONSTRAINT|CHECK))\\b");

  private final Map<String, String> seed;
  private final Deque<Altered> pending = new ArrayDeque<>();
  private final Set<String> replaced = new TreeSet<>();
  private final Consumer<String> onChangedValues;

  private record Altered(long offset, Map<String, String> definitions) {}

  /** {@code onChangedValues} is told of each table whose old rows a statement may have changed. */
  Migrations(Map<String, String> seed, Consumer<String> onChangedValues) {
    this.seed = seed;
    this.onChangedValues = onChangedValues;
  }

  Map<String, String> seed() {
    return seed;
  }

  /** {@code place} is where the statement's transaction begins, or where it ends. */
  synchronized void add(
      Binlog.Place place, String database, String ddl, Map<String, String> altered) {
    for (String table : seed.keySet()) {
      if (DROPS_DATABASE.matcher(ddl).find()
          ? table.startsWith(database + ".")
          : REPLACES.matcher(ddl).find() && names(ddl, database, table)) {
        replaced.add(table);
      }
    }
    Map<String, String> read = new HashMap<>(altered);
    read.keySet().retainAll(seed.keySet());
    if (!read.isEmpty()) {
      pending.add(new Altered(BinlogProgress.offset(place), read));
      if (CHANGES_VALUES.matcher(ddl).find()) {
        read.keySet().forEach(onChangedValues);
      }
    }
  }

  private static boolean names(String ddl, String database, String table) {
    String[] parts = table.split("\\.", 2);
    return Pattern.compile(
            "(?i)(?<![\\w$-])(?:([\\w$-]+)[`\"]?\\.[`\"]?)?"
                + Pattern.quote(parts[1])
                + "(?![\\w$-])")
        .matcher(ddl)
        .results()
        .anyMatch(name -> requireNonNullElse(name.group(1), database).equalsIgnoreCase(parts[0]));
  }

  /** The tables whose copies the log can no longer keep right. */
  synchronized Set<String> replaced() {
    return Set.copyOf(replaced);
  }

  /** Moves on to a place, unless it is unknown on which side of a statement the place lies. */
  synchronized BinlogProgress advance(BinlogProgress progress, Binlog.Place place) {
    long offset = BinlogProgress.offset(place);
    if (offset <= BinlogProgress.offset(progress.place())
        || pending.stream().anyMatch(statement -> statement.offset == offset)) {
      return progress;
    }
    Map<String, String> definitions = new HashMap<>(progress.definitions());
    while (!pending.isEmpty() && pending.peek().offset < offset) {
      definitions.putAll(pending.poll().definitions);
    }
    return progress.at(place, definitions);
  }
}
