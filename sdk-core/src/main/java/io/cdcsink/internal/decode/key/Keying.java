package io.cdcsink.internal.decode.key;

import io.cdcsink.change.Change;
import io.cdcsink.change.Header;
import io.cdcsink.change.Key;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.decode.record.JsonRow;
import io.cdcsink.internal.json.JsonSlice;
import io.cdcsink.internal.shared.Published;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Gives a change its key. An update whose rows have two keys becomes a delete and an insert. */
public final class Keying {
  private Keying() {}

  /** Takes the change's key from its record. */
  public static List<Change> byRecordKey(Change decoded) {
    if (Header.find(decoded.headers(), Published.NAME) != null) {
      return List.of(decoded); // an earlier pipeline has split and ranked it
    }
    Change change = RouterKeys.withoutTableField(decoded);
    Row before = change.before();
    Row after = change.after();
    if (before == null || after == null || change.key().isNone()) {
      return List.of(KeyChanges.rank(change, false));
    }
    Collection<String> columns = change.key().columns().columns();
    return splitIfMoved(
        change, columns.isEmpty() ? movedColumns(change, before, after) : columns, false);
  }

  /** By the columns that the user declared. */
  public static List<Change> byColumns(Change change, List<String> columns) {
    Row recordKey = change.key().columns();
    if (recordKey.columns().containsAll(columns)) {
      return splitIfMoved(withKey(change, recordKey, columns), columns, true);
    }
    Row row = change.row();
    if (!row.columns().containsAll(columns)) {
      // A plain-text key stands for the columns, and is all that a bare delete has.
      if (!change.key().isNone() && recordKey.columns().isEmpty() && change.after() == null) {
        return List.of(change);
      }
      throw new BadChangeException(
          "the record lacks some of the key columns %s of %s".formatted(columns, change.table()));
    }
    if (change.operation() == Operation.DELETE
        && isFromPostgres(change)
        && !recordKey.columns().isEmpty()
        && BlankRows.isBlank(row, column -> !recordKey.has(column))) {
      throw new SetupException(
          ("A delete from %s has only the old %s, so its declared key %s is unknown. Declare a key"
                  + " within those columns, or set REPLICA IDENTITY FULL and snapshot the table again.")
              .formatted(change.table(), recordKey.columns(), columns));
    }
    return splitIfMoved(withKey(change, row, columns), columns, true);
  }

  private static Change withKey(Change change, Row row, List<String> columns) {
    return change.toBuilder().key(Key.of(row.select(columns))).build();
  }

  private static List<Change> splitIfMoved(
      Change change, Collection<String> columns, boolean declared) {
    Row before = change.before();
    Row after = change.after();
    if (before != null && after != null && !isWrittenAlike(before, after, columns)) {
      Key oldKey = keyOf(before, columns);
      Key newKey = keyOf(after, columns);
      // PostgreSQL makes up the old key of a table whose replica identity is another index.
      if (oldKey != null
          && newKey != null
          && !oldKey.equals(newKey)
          && (declared
              || !isFromPostgres(change)
              || !BlankRows.isBlank(before, columns::contains))) {
        return KeyChanges.split(change, oldKey, newKey);
      }
    }
    return List.of(KeyChanges.rank(change, declared));
  }

  /** A quick look that spares nearly every update the decoding of its rows. */
  private static boolean isWrittenAlike(Row before, Row after, Collection<String> columns) {
    if (!(before instanceof JsonRow one && after instanceof JsonRow other)) {
      return columns.isEmpty();
    }
    for (String column : columns) {
      JsonSlice old = one.json().get(column);
      if (old != null && !old.isWrittenLike(other.json().get(column))) {
        return false;
      }
    }
    return true;
  }

  private static @Nullable Key keyOf(Row row, Collection<String> columns) {
    return columns.stream().anyMatch(column -> row.get(column) == null)
        ? null
        : Key.of(row.select(List.copyOf(columns)));
  }

  private static boolean isFromPostgres(Change change) {
    return change.version().scheme().equals("pg");
  }

  /** The columns that a plain-text key stands for, if the update changes them; else none. */
  private static List<String> movedColumns(Change change, Row before, Row after) {
    List<List<String>> old = columnsThatSpell(change.key(), before);
    List<List<String>> found = columnsThatSpell(change.key(), after);
    if (found.stream().anyMatch(old::contains)) {
      return List.of();
    }
    found.addAll(old);
    found.removeIf(columns -> keyOf(before, columns) == null || keyOf(after, columns) == null);
    if (found.isEmpty()) {
      return List.of();
    }
    String first = after.columns().iterator().next();
    // Any other column may hold the key's text by chance.
    List<List<String>> likely =
        found.stream()
            .filter(c -> c.get(0).equals(first) || c.get(0).toLowerCase(Locale.ROOT).equals("id"))
            .toList();
    if (likely.size() != 1) {
      throw new SetupException(
          ("An update of %s may have changed its key, which the record gives as plain text: the text"
                  + " is that of %s in only one of its rows. Declare the key's columns (key, under"
                  + " tables in YAML).")
              .formatted(change.table(), found.get(0)));
    }
    return likely.get(0);
  }

  /** Each run of neighbouring columns whose values, joined by colons, are the key's text. */
  private static List<List<String>> columnsThatSpell(Key key, Row row) {
    List<String> names = List.copyOf(row.columns());
    List<List<String>> runs = new ArrayList<>();
    for (int from = 0; from < names.size(); from++) {
      String spelled = row.text(names.get(from));
      for (int to = from + 1; spelled != null && key.id().startsWith(spelled); to++) {
        if (key.id().equals(spelled)) {
          runs.add(names.subList(from, to));
        }
        spelled = to < names.size() ? spelled + ":" + row.text(names.get(to)) : null;
      }
    }
    return runs;
  }
}
