package io.cdcsink.differential.database;

import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import java.util.Map;

/** A PostgreSQL server whose databases each serve one seed, and have the catalog's own types. */
public final class ScratchDatabases implements AutoCloseable {
  private static final String TYPES =
      """
      CREATE EXTENSION citext;
      CREATE EXTENSION hstore;
      CREATE EXTENSION ltree;
      CREATE TYPE mood AS ENUM ('happy', 'sad', 'so, so', '1');
      CREATE TYPE pair AS (n integer, words text);
      CREATE DOMAIN label AS text;
      CREATE DOMAIN price AS numeric(12,2) CHECK (VALUE >= 0);
      CREATE DOMAIN discount AS price CHECK (VALUE < 100);
      """;

  private final PostgresServer server =
      PostgresServer.start(
          Map.of(
              "fsync", "off",
              "full_page_writes", "off",
              "autovacuum", "off",
              "jit", "off",
              // Each CREATE and DROP DATABASE looks at every buffer.
              "shared_buffers", "32MB",
              "max_connections", "500",
              "max_replication_slots", "64",
              "max_wal_senders", "64"));

  public ScratchDatabases() {
    server.database("postgres").execute("CREATE DATABASE typed");
    server.database("typed").execute(TYPES);
  }

  public PostgresDatabase create(String name) {
    // The default strategy would put the whole database in the log that the other seeds read.
    server
        .database("postgres")
        .execute("CREATE DATABASE " + name + " TEMPLATE typed STRATEGY FILE_COPY");
    return server.database(name);
  }

  public PostgresDatabase database(String name) {
    return server.database(name);
  }

  /** A session that writes values in the forms that the comparison reads. */
  public static Session connect(PostgresDatabase database) {
    var session = new Session(database.jdbcUrl());
    session.execute("SET TIME ZONE 'UTC'; SET intervalstyle = iso_8601");
    return session;
  }

  /** With its slots. */
  public void drop(String name) {
    try (Session admin = connect(server.database("postgres"))) {
      admin.execute(
          "SELECT pg_terminate_backend(active_pid, 10000) FROM pg_replication_slots WHERE database = '%s'"
              .formatted(name));
      admin.execute("DROP DATABASE " + name + " WITH (FORCE)");
    }
  }

  @Override
  public void close() {
    server.close();
  }
}
