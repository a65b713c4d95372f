package io.cdcsink.database.internal.mysql;

import io.cdcsink.change.Json;
import io.cdcsink.change.Version;
import io.cdcsink.database.internal.server.Log;
import io.cdcsink.database.internal.server.Sql;
import io.cdcsink.database.internal.server.Stamp;
import io.cdcsink.failure.SetupException;
import io.cdcsink.source.database.StreamedTable;
import io.debezium.relational.TableId;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Places in the binary log. A transaction is logged a moment before it can be seen. */
public final class Binlog implements Log {
  private static final int SYNTAX_ERROR = 1064;
  private static final int NOT_PERMITTED = 1227;
  private static final int XA_NOT_PERMITTED = 1401;

  private final Sql sql;
  private final boolean isMariaDb;
  private final boolean isConnectorsHost;
  private String statusStatement = "SHOW MASTER STATUS";

  /** A file of the log, and a position in it. */
  public record Place(String file, long position) {
    public long fileNumber() {
      return Long.parseLong(file.substring(file.lastIndexOf('.') + 1));
    }
  }

  /** {@code isConnectorsHost} says that the connector is known to read this very server. */
  public Binlog(Sql sql, boolean isConnectorsHost) throws SQLException {
    this.sql = sql;
    this.isConnectorsHost = isConnectorsHost;
    isMariaDb = sql.texts("SELECT VERSION()").get(0).contains("MariaDB");
  }

  public boolean isMariaDb() {
    return isMariaDb;
  }

  @Override
  public Stamp settled(TableId table, Duration patience) throws SQLException {
    return stamp(settledPlace(patience));
  }

  /** A place before which every transaction can be seen. */
  public Place settledPlace(Duration patience) throws SQLException {
    Place place = isMariaDb ? snapshotPlace() : endPlace();
    if (!isMariaDb) {
      Log.awaitEnd(
          this::committing, patience, "If commits never pause, set gtid_mode to ON in the server.");
    }
    Log.awaitEnd(this::prepared, patience, "Commit it or roll it back, and try again.");
    return place;
  }

  @Override
  public Stamp end() throws SQLException {
    return stamp(isMariaDb ? snapshotPlace() : endPlace());
  }

  private Place snapshotPlace() throws SQLException {
    sql.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
    sql.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
    Map<String, String> status = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    try {
      sql.rows("SHOW STATUS LIKE 'binlog_snapshot_%'").forEach(r -> status.put(r.get(0), r.get(1)));
    } finally {
      sql.execute("ROLLBACK");
    }
    return place(
        status.getOrDefault("binlog_snapshot_file", ""),
        status.getOrDefault("binlog_snapshot_position", "0"));
  }

  private Place endPlace() throws SQLException {
    List<List<String>> status;
    try {
      status = sql.rows(statusStatement);
    } catch (SQLException e) {
      if (e.getErrorCode() != SYNTAX_ERROR) {
        throw e;
      }
      statusStatement = "SHOW BINARY LOG STATUS"; // its only name from MySQL 8.4
      status = sql.rows(statusStatement);
    }
    return status.isEmpty() ? place("", "") : place(status.get(0).get(0), status.get(0).get(1));
  }

  private static Place place(String file, String position) {
    if (file.isEmpty()) {
      throw new SetupException(
          "The source database keeps no binary log. Name the server that the changes come from, and"
              + " start it with log_bin.");
    }
    return new Place(file, Long.parseLong(position));
  }

  /** MySQL's transactions own their GTIDs from before they are logged until they can be seen. */
  private List<String> committing() throws SQLException {
    List<String> open = new ArrayList<>();
    String owned = sql.texts("SELECT @@GLOBAL.gtid_owned").get(0);
    Pattern.compile("\\d+#\\d+")
        .matcher(owned)
        .results()
        .forEach(gtid -> open.add("the commit with GTID number and thread " + gtid.group()));
    List<String> anonymous =
        sql.rows("SHOW GLOBAL STATUS LIKE 'Ongoing_anonymous_transaction_count'").get(0);
    if (!anonymous.get(1).equals("0")) {
      open.add("a moment with no commit under way");
    }
    return open;
  }

  /** An XA transaction is logged when it is prepared. MySQL shows them only to XA_RECOVER_ADMIN. */
  private List<String> prepared() throws SQLException {
    try {
      return sql.rows("XA RECOVER").stream()
          .map(row -> "the prepared XA transaction " + row.get(3))
          .toList();
    } catch (SQLException e) {
      if (e.getErrorCode() != NOT_PERMITTED && e.getErrorCode() != XA_NOT_PERMITTED) {
        throw e;
      }
      return List.of();
    }
  }

  private Stamp stamp(Place place) throws SQLException {
    String millis = sql.texts("SELECT FLOOR(UNIX_TIMESTAMP(NOW(3)) * 1000)").get(0);
    return new Stamp(
        Version.of("binlog", place.fileNumber(), place.position(), 0, 0, 0),
        Instant.ofEpochMilli(Long.parseLong(millis)),
        "\"connector\":\"%s\",\"file\":%s,\"pos\":%s,\"row\":0"
            .formatted(
                isMariaDb ? "mariadb" : "mysql", Json.of(place.file()).text(), place.position()));
  }

  /** Each server has a log of its own, so a replica's positions say nothing of its primary's. */
  @Override
  public void requireSourceOf(StreamedTable.Shown stream) throws SQLException {
    Log.super.requireSourceOf(stream);
    if (!isConnectorsHost
        && stream.newest() != null
        && !stream.samples().isEmpty()
        && stream.samples().get(0).metadata().get("source") instanceof Map<?, ?> source
        && source.get("server_id") instanceof Long writer
        && writer != 0
        && !sql.texts("SELECT @@server_id").contains(writer.toString())) {
      throw new SetupException(
          ("The stream's changes were written on the server with id %s, and the source database is"
                  + " another. Name the server that the connector reads. If that is this replica, give"
                  + " its host as database.hostname under sourceDatabase.connector.")
              .formatted(writer));
    }
  }
}
