package io.cdcsink.database.internal.table;

import static io.cdcsink.database.internal.table.Failures.classifying;
import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Table;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.database.internal.server.Address;
import io.cdcsink.database.internal.server.Connector;
import io.cdcsink.database.internal.server.Relation;
import io.cdcsink.database.internal.server.Server;
import io.cdcsink.failure.SetupException;
import io.cdcsink.source.database.DatabaseSession;
import io.cdcsink.source.database.StreamedTable;
import io.cdcsink.source.database.TableReader;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;

/** A session with any kind of {@link Server}. It closes its connector. */
public final class JdbcSession implements DatabaseSession {
  private final Address address;
  private final Connector connector;
  private final Server server;
  private List<Table> stored = List.of();

  public JdbcSession(Address address, Connector connector) {
    this.address = address;
    this.connector = connector;
    try {
      server = classifying(address, () -> address.connect(connector));
    } catch (RuntimeException e) {
      connector.close();
      throw e;
    }
  }

  @Override
  public List<Table> tables() {
    stored = classifying(address, server::tables);
    return stored;
  }

  @Override
  public boolean definesStream() {
    return connector.isEmbedded();
  }

  @Override
  public List<Table> streamedTables(Collection<Checkpoint> checkpoints) {
    return connector.origin() == null
        ? List.of()
        : named(classifying(address, server::captured).and(connector.tables(checkpoints)));
  }

  /** An embedded connector publishes its tables when it starts. */
  @Override
  public List<Table> plannedTables(Collection<Checkpoint> checkpoints) {
    return definesStream() ? named(connector.tables(checkpoints)) : streamedTables(checkpoints);
  }

  /** As the stream names them. */
  private List<Table> named(Predicate<Table> chosen) {
    String origin = requireNonNull(connector.origin());
    return tables().stream()
        .filter(chosen)
        .map(table -> new Table(origin, table.database(), table.schema(), table.name()))
        .toList();
  }

  @Override
  public TableReader open(StreamedTable streamed) {
    StreamedTable.Shown shown = streamed.shown();
    if (shown == null && connector.origin() == null) {
      throw new SetupException(
          ("Neither the log nor the checkpoint shows a row of %s, so the columns that the connector"
                  + " leaves out or masks are unknown. Change one row of the table, or give the"
                  + " connector's properties, with topic.prefix, under sourceDatabase.connector.")
              .formatted(streamed.table()));
    }
    Table table = find(streamed.table());
    return classifying(
        address,
        () -> {
          if (shown != null) {
            server.log().requireSourceOf(shown);
          }
          Relation relation = server.describe(table, streamed);
          return new JdbcTable(
              address, server, new Calibration(server, connector, relation, streamed).run());
        });
  }

  /** A flattened record may not name its table's database or schema. */
  private Table find(Table streamed) {
    Predicate<Table> fits = table -> StreamedTable.names(streamed, table);
    List<Table> found = stored.stream().filter(fits).toList();
    found = found.isEmpty() ? tables().stream().filter(fits).toList() : found;
    if (found.size() != 1) {
      throw new SetupException(
          found.isEmpty()
              ? "%s has no table %s. Check the database in its URL, and that the user may read the table."
                  .formatted(address, streamed)
              : "The stream's table %s could be any of %s. Add its schema and database to the records."
                  .formatted(streamed, found));
    }
    return found.get(0);
  }

  @Override
  public void close() {
    try (connector) {
      server.close();
    }
  }
}
