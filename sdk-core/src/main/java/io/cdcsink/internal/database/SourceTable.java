package io.cdcsink.internal.database;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.failure.RetryLaterException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.engine.intake.Declarations;
import io.cdcsink.internal.migration.MaskedColumns;
import io.cdcsink.source.database.RowPage;
import io.cdcsink.source.database.TableReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One table's rows, with the pipeline's declared keys, types and epochs, and before its filters and
 * mappings. The methods that read are as in {@link TableReader}, and follow the table's migrations.
 */
public final class SourceTable {

  /** A new column is unseen until a row of the stream has it, and must be read from then on. */
  private static final Duration UNSEEN_COLUMNS_RECHECK = Duration.ofSeconds(10);

  private final Table table;
  private final SourceTables tables;
  private final Declarations declarations;
  private final Set<String> leftOut = new TreeSet<>();
  private TableReader reader;
  private boolean looksClosely;
  private long openedAt = System.nanoTime();

  /**
   * The database's rows for some keys.
   *
   * @param deletes one for each key that has no row, with the page's version. Write them before the
   *     rows, among which may be one that the destination holds to have the same key
   */
  public record Found(RowPage page, List<Change> deletes) {}

  SourceTable(Table table, SourceTables tables, Declarations declarations) {
    this.table = table;
    this.tables = tables;
    this.declarations = declarations;
    reader = tables.reader(table, false);
  }

  public Table table() {
    return table;
  }

  public long estimatedRows() {
    return reader.estimatedRows();
  }

  public RowPage read(@Nullable String cursor, int maxRows, long maxBytes) {
    RowPage page = declared(unmasked(current -> current.read(cursor, maxRows, maxBytes)));
    leftOut.addAll(reader.unseenColumns());
    return page;
  }

  /** Names the columns that some page has left out, which may be new; empty if there are none. */
  public Optional<String> caveat() {
    return leftOut.isEmpty()
        ? Optional.empty()
        : Optional.of(
            ("The columns %s of %s were NOT read, since the stream's newest row lacks them. Unless the"
                    + " connector leaves them out, change one row of the table and run this again.")
                .formatted(leftOut, table));
  }

  /** All the rows are held in memory, so ask for no more keys than fit. */
  public Found lookUp(Collection<Key> keys) {
    RowPage page = declared(unmasked(current -> current.lookUp(keys)));
    if (!page.rows().isEmpty()) {
      leftOut.addAll(reader.unseenColumns());
    }
    Set<Key> absent = new LinkedHashSet<>(keys);
    page.rows().forEach(row -> absent.remove(row.key()));
    List<Change> deletes = new ArrayList<>();
    for (Key key : absent) {
      deletes.add(
          Change.builder(table, Operation.DELETE, page.version())
              .key(key)
              .sourceTime(page.time())
              .build());
    }
    return new Found(page, deletes);
  }

  /** The row with a streamed change's key, as of that change or later. */
  Optional<Row> rowAfter(Change change) {
    return withCurrentReader(current -> Optional.ofNullable(current.rowAfter(change)))
        .map(row -> declarations.apply(row).get(0).row());
  }

  /**
   * Refuses a page with a value that the connector may be hiding, once older records are no help.
   */
  private RowPage unmasked(Function<TableReader, RowPage> reading) {
    RowPage page = withCurrentReader(reading);
    if (!possiblyMasked(page).isEmpty()) {
      looksClosely = true;
      reopen();
      page = withCurrentReader(reading);
    }
    List<String> columns = possiblyMasked(page);
    if (!columns.isEmpty()) {
      throw new SetupException(
          ("The stream has no schemas and shows no plain value in the columns %s of %s, so the"
                  + " connector may be masking them. Give its properties under sourceDatabase.connector:"
                  + " topic.prefix, and every column.* and *.mode that it has.")
              .formatted(columns, table));
    }
    return page;
  }

  private List<String> possiblyMasked(RowPage page) {
    return reader.possiblyMaskedColumns().stream()
        .filter(column -> page.rows().stream().anyMatch(row -> MaskedColumns.hasValue(row, column)))
        .toList();
  }

  private <T> T withCurrentReader(Function<TableReader, T> reading) {
    if (!reader.unseenColumns().isEmpty()
        && System.nanoTime() - openedAt > UNSEEN_COLUMNS_RECHECK.toNanos()) {
      reopen();
    }
    try {
      return reading.apply(reader);
    } catch (RetryLaterException migrated) {
      reopen();
      return reading.apply(reader);
    }
  }

  private void reopen() {
    tables.forgetSample();
    reader = tables.reader(table, looksClosely);
    openedAt = System.nanoTime();
  }

  private RowPage declared(RowPage page) {
    List<Change> rows = new ArrayList<>(page.rows().size());
    page.rows().forEach(row -> rows.add(declarations.apply(row).get(0)));
    // A truncate has no rows, so the declarations give it only its epoch.
    Change rowless =
        Change.builder(table, Operation.TRUNCATE, page.version()).sourceTime(page.time()).build();
    Version version = declarations.apply(rowless).get(0).version();
    return new RowPage(
        rows, version, page.time(), page.readUpTo().inEpoch(version.epoch()), page.next());
  }
}
