package io.cdcsink.operations.internal.scratch;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Completeness;
import io.cdcsink.change.Key;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.sink.Guard;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Changes in a table of the {@link Scratch} database, numbered as they arrive. */
public final class Spool {

  private final Scratch scratch;
  private final String name;
  private final String insert;
  private final Numbering<Table> tables = new Numbering<>("tables");
  private final PackedRows rows = new PackedRows();
  private final Map<Table, Guard> floors = new HashMap<>();
  private final Map<Table, Long> floorNumbers = new HashMap<>();
  private long size;

  /**
   * A change as it was spooled. Its headers and metadata are gone.
   *
   * @param number its place among the arrivals, from 1
   * @param bytes about what it takes in memory
   */
  public record Spooled(long number, String position, Change change, int bytes) {}

  /**
   * The table has the columns number, tbl, key (null for none), version, operation, time and tx.
   */
  public Spool(Scratch scratch, String name) {
    this.scratch = scratch;
    this.name = name;
    scratch.update(
        "CREATE TEMP TABLE %s (number INTEGER PRIMARY KEY, tbl, key, version, operation, completeness, time, tx, position, key_row, old_row, new_row)"
            .formatted(name));
    insert = "INSERT INTO " + name + " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
  }

  /**
   * Gives the change's number.
   *
   * @throws BadChangeException if its row turns out to be undecodable
   */
  public long add(Change change, String position) {
    Instant time = change.sourceTime();
    scratch.update(
        insert,
        size + 1,
        tables.of(change.table()),
        change.key().isNone() ? null : change.key().id(),
        change.version().encode(),
        change.operation().name(),
        change.completeness().name(),
        time == null ? null : time.toEpochMilli(),
        change.transactionId(),
        position,
        rows.pack(change.key().columns()),
        oldRow(change),
        rows.pack(change.after()));
    if (change.operation() == Operation.TRUNCATE && !isTruncated(change)) {
      floors.put(change.table(), Guard.of(change));
      floorNumbers.put(change.table(), size + 1);
    }
    return ++size;
  }

  private byte @Nullable [] oldRow(Change change) {
    try {
      return rows.pack(change.before());
    } catch (BadChangeException holdsMadeUpValues) {
      return null;
    }
  }

  public List<Table> tables() {
    return tables.all();
  }

  /** What stands for a table in the column tbl. */
  public int numberOf(Table table) {
    return tables.of(table);
  }

  /** Whether a later truncate has removed what the change wrote. */
  public boolean isTruncated(Change change) {
    Guard floor = floors.get(change.table());
    return floor != null && floor.refuses(change);
  }

  /** Visits the changes that SQL picks, from its WHERE on. */
  public void forEach(String which, Consumer<Spooled> visitor, @Nullable Object... parameters) {
    scratch.forEach(
        "SELECT * FROM " + name + " " + which, row -> visitor.accept(read(row)), parameters);
  }

  /** Visits each key's newest change, with partial changes merged over the row before them. */
  public void forEachNewest(Table table, Consumer<Spooled> visitor) {
    forEachNewest("tbl = ?", visitor, numberOf(table));
  }

  public void forEachNewest(Consumer<Spooled> visitor) {
    forEachNewest("true", visitor);
  }

  /**
   * Like {@link #forEachNewest}, for the keys of the changes above this number. Index (tbl, key).
   */
  public void forEachNewestSince(long number, Consumer<Spooled> visitor) {
    forEachNewest(
        "(tbl, key) IN (SELECT tbl, key FROM " + name + " WHERE number > ?)", visitor, number);
  }

  /** The change's row as it stood at its version, merged as in {@link #forEachNewest}. */
  public Optional<Change> asOf(Change change) {
    var found = new AtomicReference<@Nullable Change>();
    forEachNewest(
        "tbl = ? AND key = ? AND version <= ?",
        newest -> found.set(newest.change),
        numberOf(change.table()),
        change.key().id(),
        change.version().encode());
    return Optional.ofNullable(found.get());
  }

  private void forEachNewest(String which, Consumer<Spooled> visitor, Object... parameters) {
    var newest = new AtomicReference<@Nullable Spooled>();
    var wasSoftDelete = new AtomicBoolean();
    forEach(
        "WHERE key IS NOT NULL AND " + which + " ORDER BY tbl, key, version, number",
        spooled -> {
          Spooled next = unlessTruncatedAtItsVersion(spooled);
          Spooled last = newest.get();
          boolean sameRow = last != null && isSameRow(last.change, next.change);
          if (last != null && !sameRow) {
            visitor.accept(last);
          }
          // A row that follows a soft delete is a new row, and inherits nothing.
          boolean isNew =
              wasSoftDelete.getAndSet(next.change.isSoftDelete()) && !next.change.isSoftDelete();
          newest.set(last != null && sameRow && !isNew ? over(last, next) : next);
        },
        parameters);
    Optional.ofNullable(newest.get()).ifPresent(visitor);
  }

  /** A change with a truncate's own version is removed if it came before the truncate. */
  private Spooled unlessTruncatedAtItsVersion(Spooled spooled) {
    Change change = spooled.change;
    Guard floor = floors.get(change.table());
    return floor != null
            && floor.version().equals(change.version())
            && spooled.number < requireNonNull(floorNumbers.get(change.table()))
        ? new Spooled(
            spooled.number,
            spooled.position,
            change.toBuilder().operation(Operation.DELETE).before(change.row()).build(),
            spooled.bytes)
        : spooled;
  }

  public static boolean isSameRow(Change one, Change other) {
    return one.key().equals(other.key()) && one.table().equals(other.table());
  }

  private Spooled over(Spooled older, Spooled newer) {
    return newer.change.isPartial() && !isTruncated(older.change)
        ? new Spooled(
            newer.number,
            newer.position,
            newer.change.mergedOver(older.change),
            Math.max(older.bytes, newer.bytes))
        : newer;
  }

  private Spooled read(ResultSet row) throws SQLException {
    String id = row.getString(3);
    Row keyColumns = requireNonNull(rows.unpack(row.getBytes(10)));
    byte[] after = row.getBytes(12);
    Change change =
        Change.builder(
                tables.get(row.getInt(2)),
                Operation.valueOf(row.getString(5)),
                Version.decode(row.getString(4)))
            .key(id != null && keyColumns.columns().isEmpty() ? Key.ofText(id) : Key.of(keyColumns))
            .completeness(Completeness.valueOf(row.getString(6)))
            .sourceTime(row.getObject(7) == null ? null : Instant.ofEpochMilli(row.getLong(7)))
            .transactionId(row.getString(8))
            .before(rows.unpack(row.getBytes(11)))
            .after(rows.unpack(after))
            .build();
    return new Spooled(
        row.getLong(1), row.getString(9), change, after == null ? 0 : 2 * after.length);
  }
}
