package io.cdcsink.operations;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.internal.tools.Shaped;
import io.cdcsink.operations.internal.scratch.Scratch;
import io.cdcsink.operations.internal.scratch.Spool;
import io.cdcsink.operations.internal.scratch.Spool.Spooled;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * A stream that {@link Inspect} has read, to ask questions of. Tables are named as "orders" or
 * "public.orders". For one thread; close it to free its temporary files.
 */
public final class Inspection implements AutoCloseable {
  private final Scratch scratch;
  private final Spool spool;
  private final StreamSummary summary;
  private final List<UnaryOperator<Change>> mappings;

  /** How a change stood to its key's others when it arrived. */
  public enum Arrival {
    /** Newer than all before it. */
    NEW,
    /** Of the same version as the newest before it. */
    REPLAYED,
    /** Older than one before it. */
    STALE
  }

  /**
   * One change in the stream.
   *
   * @param position where its record is in the source
   * @param arrival how it stood to its key's others
   * @param change without its headers and metadata; without its rows too if a mapping threw on it
   */
  public record Seen(String position, Arrival arrival, Change change) {}

  Inspection(
      Scratch scratch, Spool spool, StreamSummary summary, List<UnaryOperator<Change>> mappings) {
    this.scratch = scratch;
    this.spool = spool;
    this.summary = summary;
    this.mappings = List.copyOf(mappings);
  }

  /** The stream in numbers. */
  public StreamSummary summary() {
    return summary;
  }

  /**
   * The changes to the key with this {@link Key#id() id}, and its table's truncates, as they came.
   */
  public void history(String table, String key, Consumer<Seen> visitor) {
    spool.forEach(
        "WHERE tbl = ? AND (key = ? OR operation = ?) ORDER BY number",
        showing(visitor),
        spool.numberOf(table(table)),
        key,
        Operation.TRUNCATE.name());
  }

  /** One transaction's changes, in the order of their versions. */
  public void transaction(String id, Consumer<Seen> visitor) {
    spool.forEach("WHERE tx = ? ORDER BY version, number", showing(visitor), id);
  }

  /** The changes that met a named condition, each once. */
  public void matches(String name, Consumer<Seen> visitor) {
    spool.forEach(
        "WHERE number IN (SELECT number FROM matches WHERE name = ?) ORDER BY number",
        showing(visitor),
        name);
  }

  /** The rows that a table has at the end, each as its newest change. */
  public void rows(String table, Consumer<Seen> visitor) {
    currentRows(table(table), showing(visitor));
  }

  /** The rows of {@code child} whose columns name a key that {@code parent} lacks at the end. */
  public void orphans(String child, List<String> columns, String parent, Consumer<Seen> visitor) {
    Table children = table(child);
    scratch.update("CREATE TEMP TABLE IF NOT EXISTS parents (key PRIMARY KEY)");
    scratch.update("DELETE FROM parents");
    currentRows(
        table(parent),
        row -> scratch.update("INSERT INTO parents VALUES (?)", row.change().key().id()));
    var anyRow = new AtomicBoolean();
    var anyReference = new AtomicBoolean();
    currentRows(
        children,
        row -> {
          Row reference = row.change().row().select(columns);
          boolean whole = reference.columns().size() == columns.size();
          anyRow.set(true);
          anyReference.compareAndSet(false, whole);
          if (whole
              && !reference.toMap().containsValue(null)
              && scratch.count("SELECT count(*) FROM parents WHERE key = ?", Key.of(reference).id())
                  == 0) {
            showing(visitor).accept(row);
          }
        });
    if (anyRow.get() && !anyReference.get()) {
      throw new IllegalArgumentException(
          "No row of %s has the columns %s".formatted(children, columns));
    }
  }

  private void currentRows(Table table, Consumer<Spooled> visitor) {
    spool.forEachNewest(
        table,
        newest -> {
          if (newest.change().after() != null && !spool.isTruncated(newest.change())) {
            visitor.accept(newest);
          }
        });
  }

  private Table table(String name) {
    List<Table> called = spool.tables().stream().filter(table -> table.isCalled(name)).toList();
    if (called.size() != 1) {
      throw new IllegalArgumentException(
          called.isEmpty()
              ? "The stream has no table %s. It has %s"
                  .formatted(name, summary.tables().keySet().stream().limit(20).toList())
              : "Several tables are called %s: %s".formatted(name, called));
    }
    return called.get(0);
  }

  private Consumer<Spooled> showing(Consumer<Seen> visitor) {
    return spooled -> {
      Change change = spooled.change();
      var mapped = new Shaped(change, null);
      for (UnaryOperator<Change> mapping : mappings) {
        mapped = mapped.then(next -> Shaped.by(mapping, next));
      }
      Change shown = requireNonNullElse(mapped.change(), change.mapRows(row -> Row.empty()));
      Arrival arrival =
          scratch
              .list(
                  "SELECT arrival FROM late WHERE number = ?",
                  row -> Arrival.valueOf(row.getString(1)),
                  spooled.number())
              .stream()
              .findAny()
              .orElse(Arrival.NEW);
      // A mapping may make a delete of an update, but what happened is what is shown.
      visitor.accept(
          new Seen(
              spooled.position(),
              arrival,
              shown.operation() == change.operation()
                  ? shown
                  : shown.toBuilder().operation(change.operation()).after(Row.empty()).build()));
    };
  }

  @Override
  public void close() {
    scratch.close();
  }
}
