package io.cdcsink.debezium.internal.binlog;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Json;
import io.cdcsink.change.Schema;
import io.cdcsink.change.Table;
import io.cdcsink.database.internal.mysql.Binlog;
import io.cdcsink.database.internal.table.JdbcSession;
import io.cdcsink.failure.RetryLaterException;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.source.database.DatabaseSession;
import io.cdcsink.source.database.StreamedTable;
import io.cdcsink.source.database.TableReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the tables' snapshots in pages, each with a place in the log of its own. It blocks. */
final class Snapshots implements AutoCloseable {
  private static final int PAGE_ROWS = 2_048;
  private static final int PAGE_BYTES = 2 << 20;

  private final BinlogSource source;
  private final BinlogServer server;
  private final List<SourceRecord> written = new ArrayList<>();
  private final DatabaseSession session;
  private String table = "";
  private @Nullable TableReader reader;

  /** Records, and the progress after them. */
  record Step(List<SourceRecord> records, BinlogProgress progress) {}

  Snapshots(BinlogSource source, BinlogServer server) {
    this.source = source;
    this.server = server;
    session = new JdbcSession(source.address(), new EmbeddedBinlog(source, written::add));
  }

  Step next(BinlogProgress progress, String name) {
    String state = requireNonNull(progress.due().get(name));
    Table streamed = source.table(name);
    written.clear();
    String next = BinlogProgress.START;
    if (state.equals(BinlogProgress.TRUNCATE)) {
      written.add(truncate(streamed));
    } else {
      if (reader == null || !table.equals(name)) {
        reader = session.open(new StreamedTable(streamed, List.of(), Schema.none(), null));
        table = name;
      }
      try {
        next =
            reader
                .read(state.equals(BinlogProgress.START) ? null : state, PAGE_ROWS, PAGE_BYTES)
                .next();
      } catch (RetryLaterException migrated) {
        reader = null;
        return new Step(List.of(), progress);
      }
    }
    String topic = source.origin() + "." + name;
    long offset = BinlogProgress.offset(progress.place());
    return new Step(
        written.stream()
            .map(row -> new SourceRecord(topic, offset, row.key(), row.value(), List.of()))
            .toList(),
        progress.withDue(name, next));
  }

  /** It ranks just below every page that is read after it. */
  private SourceRecord truncate(Table streamed) {
    Binlog.Place now = server.catalog(Set.of()).place();
    Map<String, Object> where =
        Map.of(
            "connector", "mysql",
            "name", streamed.origin(),
            "db", streamed.database(),
            "table", streamed.name(),
            "file", now.file(),
            "pos", now.position() - 1,
            "ts_ms", System.currentTimeMillis());
    return SourceRecord.of("", null, Json.of(Map.of("op", "t", "source", where)).text());
  }

  @Override
  public void close() {
    session.close();
  }
}
