package io.cdcsink.benchmark.plain;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.cdcsink.benchmark.workload.Rows;
import io.cdcsink.testkit.server.PostgresServer;
import java.io.IOException;
import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One transaction of JDBC batches for each poll, with the last change of each key. */
public final class PlainPostgres implements PlainWriter {
  private final Connection connection;
  private final Map<String, PreparedStatement> upserts = new HashMap<>();
  private final Map<String, PreparedStatement> deletes = new HashMap<>();

  public PlainPostgres(URI url) throws SQLException {
    connection =
        DriverManager.getConnection(
            "jdbc:postgresql://%s:%d%s?user=%s&reWriteBatchedInserts=true"
                .formatted(url.getHost(), url.getPort(), url.getPath(), PostgresServer.USER));
    connection.setAutoCommit(false);
  }

  @Override
  public void write(List<Write> writes) throws SQLException {
    Map<Long, Write> last = new LinkedHashMap<>();
    writes.forEach(write -> last.put(write.id(), write));
    Set<PreparedStatement> used = new HashSet<>();
    for (Write write : last.values()) {
      PreparedStatement statement = write.row().isNull() ? delete(write) : upsert(write);
      statement.addBatch();
      used.add(statement);
    }
    for (PreparedStatement statement : used) {
      statement.executeBatch();
    }
    connection.commit();
  }

  private PreparedStatement delete(Write write) throws SQLException {
    PreparedStatement delete = deletes.get(write.table());
    if (delete == null) {
      delete = connection.prepareStatement("DELETE FROM " + write.table() + " WHERE id = ?");
      deletes.put(write.table(), delete);
    }
    delete.setLong(1, write.id());
    return delete;
  }

  private PreparedStatement upsert(Write write) throws SQLException {
    PreparedStatement upsert = upserts.get(write.table());
    if (upsert == null) {
      List<String> names = write.row().properties().stream().map(Map.Entry::getKey).toList();
      upsert =
          connection.prepareStatement(
              "INSERT INTO %s (%s) VALUES (%s) ON CONFLICT (id) DO UPDATE SET %s"
                  .formatted(
                      write.table(),
                      String.join(", ", names),
                      String.join(", ", Collections.nCopies(names.size(), "?")),
                      names.stream()
                          .map(name -> name + " = excluded." + name)
                          .collect(joining(", "))));
      upserts.put(write.table(), upsert);
    }
    int index = 1;
    for (Map.Entry<String, JsonNode> column : write.row().properties()) {
      upsert.setObject(index++, value(column.getKey(), column.getValue()));
    }
    return upsert;
  }

  private static Object value(String column, JsonNode value) {
    if (column.equals(Rows.TIME)) {
      return Rows.time(value.asLong());
    }
    return value.isNumber()
        ? value.numberValue()
        : value.isBoolean() ? value.asBoolean() : value.asText();
  }

  @Override
  public void close() throws IOException {
    try {
      connection.close();
    } catch (SQLException e) {
      throw new IOException(e);
    }
  }
}
