package io.cdcsink.benchmark.destination;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cdcsink.benchmark.workload.Rows;
import io.cdcsink.benchmark.workload.Workload;
import io.cdcsink.postgres.PostgresSink;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** PostgreSQL with fsync and synchronous commit on. */
final class Postgres implements Destination {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final PostgresServer server =
      PostgresServer.start(
          Map.of("wal_level", "replica", "shared_buffers", "512MB", "max_wal_size", "4GB"));
  private final PostgresDatabase database = server.database("postgres");
  private final Connection reader;

  Postgres() throws SQLException {
    reader = database.connect();
  }

  static Sink sink(String url) {
    return PostgresSink.builder(url).sameTypesAsSource().build();
  }

  @Override
  public Map<String, ?> sinkSettings() {
    return Map.of("postgres", Map.of("url", url(), "sameTypesAsSource", true));
  }

  @Override
  public String url() {
    return database.url();
  }

  @Override
  public void reset(Workload workload) {
    String columns =
        Rows.columns(workload.columns()).stream()
            .map(column -> column.name() + " " + column.sqlType())
            .collect(joining(", "));
    database.execute("DROP SCHEMA IF EXISTS cdcsink, public CASCADE; CREATE SCHEMA public");
    database.execute(
        workload.tableNames().stream()
            .map(table -> "CREATE TABLE %s (%s, PRIMARY KEY (id))".formatted(table, columns))
            .collect(joining(";")));
    database.execute("CHECKPOINT");
  }

  @Override
  public Map<Integer, JsonNode> read(String table, List<Integer> keys)
      throws SQLException, IOException {
    // LIMIT keeps this to a look-up per key, though the table has no statistics yet.
    String sql =
        "SELECT id, to_json(t) FROM unnest(?) k, LATERAL (SELECT * FROM %s WHERE id = k LIMIT 1) t"
            .formatted(table);
    try (PreparedStatement select = reader.prepareStatement(sql)) {
      select.setArray(1, reader.createArrayOf("integer", keys.toArray()));
      Map<Integer, JsonNode> rows = new HashMap<>();
      try (ResultSet found = select.executeQuery()) {
        while (found.next()) {
          rows.put(found.getInt(1), JSON.readTree(found.getString(2)));
        }
      }
      return rows;
    }
  }

  @Override
  public long bytes() {
    String sql = "SELECT sum(pg_total_relation_size(relid)) AS bytes FROM pg_stat_user_tables";
    return requireNonNull(database.query(sql).get(0).get("bytes", Long.class));
  }

  @Override
  public void close() {
    server.close();
  }
}
