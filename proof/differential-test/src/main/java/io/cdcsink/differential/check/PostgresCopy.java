package io.cdcsink.differential.check;

import com.fasterxml.jackson.databind.JsonNode;
import io.cdcsink.differential.database.ScratchDatabases;
import io.cdcsink.differential.database.Session;
import io.cdcsink.differential.schema.Table;
import io.cdcsink.testkit.server.PostgresDatabase;
import java.util.List;

/** A database of mirror tables, read through JDBC. */
public final class PostgresCopy implements Copy {
  private final ScratchDatabases server;
  private final PostgresDatabase database;
  private final Session session;

  public PostgresCopy(ScratchDatabases server, String name) {
    this.server = server;
    database = server.create(name);
    session = ScratchDatabases.connect(database);
  }

  public String url() {
    return database.url();
  }

  public Session session() {
    return session;
  }

  @Override
  public void check(Table table, List<JsonNode> source, Findings findings) {
    findings.compare(
        "postgres",
        table,
        source,
        Rows.select(session, table, '"' + table.name() + '"', column -> '"' + column.name() + '"'));
  }

  @Override
  public void close() {
    session.close();
    server.drop(database.name());
  }
}
