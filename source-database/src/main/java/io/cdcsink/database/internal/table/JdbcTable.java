package io.cdcsink.database.internal.table;

import static io.cdcsink.database.internal.table.Failures.classifying;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.database.internal.server.Address;
import io.cdcsink.database.internal.server.Log;
import io.cdcsink.database.internal.server.Server;
import io.cdcsink.database.internal.server.Stamp;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.shared.Arguments;
import io.cdcsink.source.database.RowPage;
import io.cdcsink.source.database.TableReader;
import io.debezium.relational.TableId;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Puts each read between two places in the log. */
final class JdbcTable implements TableReader {
  private static final Duration PATIENCE =
      Duration.ofSeconds(Long.getLong("cdcsink.openTransactionSeconds", 30));
  private static final Duration MOMENT = Duration.ofMillis(10);

  private final Address address;
  private final Log log;
  private final Server server;
  private final Selects selects;
  private final Set<String> possiblyMasked;
  private final TableId id;
  private @Nullable Stamp scanned;
  private String changedSinceScanned = "TRUE";

  JdbcTable(Address address, Server server, Calibration.Result calibrated) {
    this.address = address;
    this.server = server;
    selects = calibrated.selects();
    possiblyMasked = calibrated.possiblyMasked();
    log = server.log();
    id = selects.relation().table().id();
  }

  @Override
  public long estimatedRows() {
    return classifying(address, () -> server.estimatedRows(id));
  }

  @Override
  public Set<String> unseenColumns() {
    return selects.form().unseenColumns();
  }

  @Override
  public Set<String> possiblyMaskedColumns() {
    return possiblyMasked;
  }

  @Override
  public RowPage read(@Nullable String cursor, int maxRows, long maxBytes) {
    Arguments.positive("The rows of a page", maxRows);
    return classifying(
        address,
        () -> {
          String changed = log.mayChangeFromNow(id);
          Stamp earlier = cursor == null ? null : scanned;
          Stamp stamp = scanStamp(earlier);
          changedSinceScanned = stamp.equals(earlier) ? changedSinceScanned : changed;
          scanned = stamp;
          Selects.Rows rows = selects.after(cursor, maxRows, maxBytes, stamp, changedSinceScanned);
          return rows.mayBeNewer()
              ? page(rows.changes(), stamp, rows.next())
              : new RowPage(
                  rows.changes(), stamp.version(), stamp.time(), stamp.version(), rows.next());
        });
  }

  /**
   * An earlier page's stamp is also below all that this one misses, so writers never slow a scan.
   */
  private Stamp scanStamp(@Nullable Stamp earlier) throws SQLException {
    if (earlier == null) {
      return log.settled(id, PATIENCE);
    }
    try {
      return log.settled(id, MOMENT);
    } catch (UnavailableException stillOpen) {
      return earlier;
    }
  }

  @Override
  public RowPage lookUp(Collection<Key> keys) {
    return classifying(
        address,
        () -> {
          Stamp stamp = log.settled(id, PATIENCE);
          return page(selects.withKeys(List.copyOf(new LinkedHashSet<>(keys)), stamp), stamp, null);
        });
  }

  @Override
  public @Nullable Change rowAfter(Change change) {
    List<Change> rows =
        classifying(
            address,
            () -> {
              log.awaitVisible(change, id, PATIENCE);
              return selects.withKeys(List.of(change.key()), log.end());
            });
    return rows.isEmpty() ? null : rows.get(0);
  }

  private RowPage page(List<Change> rows, Stamp stamp, @Nullable String next) throws SQLException {
    return new RowPage(rows, stamp.version(), stamp.time(), log.end().version(), next);
  }
}
