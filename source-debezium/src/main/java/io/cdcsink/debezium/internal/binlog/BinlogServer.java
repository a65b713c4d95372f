package io.cdcsink.debezium.internal.binlog;

import static io.cdcsink.database.internal.table.Failures.classifying;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.cdcsink.change.Table;
import io.cdcsink.database.internal.mysql.Binlog;
import io.cdcsink.database.internal.server.Sql;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import java.sql.Types;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Our own work in the server, beside Debezium's. It blocks, and its errors are CdcExceptions. */
final class BinlogServer implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final Map<String, String> REQUIRED =
      Map.of(
          "log_bin", "ON",
          "binlog_format", "ROW",
          "binlog_row_image", "FULL",
          "log_bin_compress", "OFF",
          "binlog_row_value_options", "");

  private final BinlogSource source;
  private final Sql sql;

  /** The tables' CREATE TABLE statements, as they were at a place in the log. */
  record Catalog(Binlog.Place place, Map<String, String> definitions) {}

  BinlogServer(BinlogSource source) {
    this.source = source;
    sql = new Sql(source.address()::open, Types.VARCHAR);
  }

  synchronized List<List<String>> rows(String select, Object... parameters) {
    return classifying(source.address(), () -> sql.rows(select, parameters));
  }

  synchronized void execute(String statement, Object... parameters) {
    classifying(
        source.address(),
        () -> {
          sql.execute(statement, parameters);
          return statement;
        });
  }

  String text(String select, Object... parameters) {
    return rows(select, parameters).get(0).get(0);
  }

  String id() {
    return text("SELECT @@server_id");
  }

  boolean isMariaDb() {
    return text("SELECT VERSION()").contains("MariaDB");
  }

  boolean isEncrypted() {
    return !rows("SHOW SESSION STATUS LIKE 'Ssl_cipher'").get(0).get(1).isEmpty();
  }

  void requireRowLog() {
    List<String> faults = rowLogFaults();
    if (!faults.isEmpty()) {
      throw new SetupException(String.join("\n", faults));
    }
  }

  List<String> rowLogFaults() {
    List<String> faults = new ArrayList<>();
    for (List<String> variable : rows("SHOW GLOBAL VARIABLES LIKE '%log%'")) {
      String required = REQUIRED.get(variable.get(0));
      if (required != null && !required.equalsIgnoreCase(variable.get(1))) {
        faults.add(
            "%s has %s = %s, so its log lacks whole rows that can be read. Set it to '%s'."
                .formatted(source, variable.get(0), variable.get(1), required));
      }
    }
    return faults;
  }

  void requireNoGap(BinlogProgress from) {
    String gap = gapBefore(from);
    if (gap != null) {
      throw new SetupException(
          gap
              + " Changes may be missing.\nTo bring the copies up to date and go on, run:\n  cdcsink backfill PIPELINE.yaml\n"
              + BinlogProgress.START_OVER);
    }
  }

  /** Null if the log can be read on from there. */
  @Nullable String gapBefore(BinlogProgress progress) {
    if (!progress.serverId().equals(id())) {
      return "The checkpoint is in the log of the server with id %s, and %s has id %s."
          .formatted(progress.serverId(), source, id());
    }
    return rows("SHOW BINARY LOGS").stream()
            .anyMatch(
                file ->
                    file.get(0).equals(progress.file())
                        && Long.parseLong(file.get(1)) >= progress.position())
        ? null
        : "%s no longer has position %d of %s: its log was purged or reset."
            .formatted(source, progress.position(), progress.file());
  }

  /** Those of the URL's database that have a primary key. */
  Set<String> keyedTables() {
    String database = source.address().settings().get("database");
    String keyed =
        """
        SELECT DISTINCT CONCAT(TABLE_SCHEMA, '.', TABLE_NAME) FROM information_schema.STATISTICS
        WHERE TABLE_SCHEMA = ? AND INDEX_NAME = 'PRIMARY'""";
    Set<String> tables =
        rows(keyed, requireNonNullElse(database, "")).stream().map(r -> r.get(0)).collect(toSet());
    if (tables.isEmpty()) {
      throw new SetupException(
          "%s has no table to read. Check the database in the URL, or name some with tables()."
              .formatted(source));
    }
    return tables;
  }

  /**
   * No lock holds the definitions still, so they are read until a place falls between equal ones.
   */
  synchronized Catalog catalog(Set<String> tables) {
    Map<String, String> before = definitions(tables);
    Binlog.Place place =
        classifying(source.address(), () -> new Binlog(sql, true).settledPlace(PATIENCE));
    if (!before.equals(definitions(tables))) {
      throw new UnavailableException("A table was altered while its definition was being read");
    }
    return new Catalog(place, before);
  }

  Map<String, String> definitions(Set<String> tables) {
    Map<String, String> definitions = new TreeMap<>();
    for (String name : tables) {
      Table table = source.table(name);
      String kind =
          "SELECT TABLE_TYPE FROM information_schema.TABLES WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?";
      if (!rows(kind, table.database(), table.name()).equals(List.of(List.of("BASE TABLE")))) {
        throw new SetupException(
            ("%s has no plain table %s that the user may read. Check its letter case. If it was"
                    + " renamed or dropped, put it back or correct tables.")
                .formatted(source, name));
      }
      String create =
          rows("SHOW CREATE TABLE " + quote(table.database()) + "." + quote(table.name()))
              .get(0)
              .get(1);
      if (!create.contains("\n  PRIMARY KEY (")
          && !source.overrides().containsKey("message.key.columns")) {
        throw new SetupException(
            ("Table %s has no primary key. Add one, or name columns that identify a row:"
                    + " properties: {message.key.columns: '%1$s:COLUMN'}.")
                .formatted(name));
      }
      definitions.put(name, create.replaceFirst("(\n\\) .*?) AUTO_INCREMENT=\\d+", "$1"));
    }
    return definitions;
  }

  private static String quote(String name) {
    return '`' + name.replace("`", "``") + '`';
  }

  /** The server frees the lock when the connection ends. */
  void claim() {
    if (!text("SELECT IF(IS_USED_LOCK(?) = CONNECTION_ID(), 1, GET_LOCK(?, 0))", lock(), lock())
        .equals("1")) {
      throw new UnavailableException(
          "Connection %s to %s is reading as %s. Each pipeline needs a slot of its own"
              .formatted(text("SELECT IS_USED_LOCK(?)", lock()), source, source.name()));
    }
  }

  boolean isClaimed() {
    return !text("SELECT IS_USED_LOCK(?)", lock()).isEmpty();
  }

  private String lock() {
    String name = "cdcsink:" + source.name();
    return name.substring(0, Math.min(name.length(), 64));
  }

  @Override
  public synchronized void close() {
    sql.close();
  }
}
