package io.cdcsink.debezium.internal.binlog;

import static java.util.stream.Collectors.toMap;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.failure.SetupException;
import io.cdcsink.source.SourceCheckpoints;
import java.util.Map;
import java.util.Set;

/** The checkpoint that a pipeline with no store keeps in the server, and where a reset can go. */
final class BinlogCheckpoints implements SourceCheckpoints {
  private final BinlogSource source;
  private final boolean hasStore;
  private final BinlogServer server;

  BinlogCheckpoints(BinlogSource source, boolean hasStore) {
    this.source = source;
    this.hasStore = hasStore;
    server = new BinlogServer(source);
  }

  BinlogServer server() {
    return server;
  }

  private boolean hasTable() {
    String table =
        "SELECT 1 FROM information_schema.TABLES WHERE TABLE_SCHEMA = 'cdcsink' AND TABLE_NAME = 'checkpoints'";
    return !server.rows(table).isEmpty();
  }

  void createTable() {
    if (hasStore || hasTable()) {
      return;
    }
    try {
      server.execute("CREATE DATABASE IF NOT EXISTS cdcsink");
      server.execute(
          "CREATE TABLE IF NOT EXISTS cdcsink.checkpoints"
              + " (slot varchar(64) PRIMARY KEY, checkpoint longtext NOT NULL) CHARACTER SET utf8mb4");
    } catch (SetupException refused) {
      throw new SetupException(
          refused.getMessage()
              + " Give the pipeline a checkpoint store, or grant CREATE, SELECT, INSERT and DELETE"
              + " on cdcsink.*.");
    }
  }

  @Override
  public Map<String, Checkpoint> checkpoints() {
    if (hasStore || !hasTable()) {
      return Map.of();
    }
    return server
        .rows("SELECT checkpoint FROM cdcsink.checkpoints WHERE slot = ?", source.name())
        .stream()
        .collect(
            toMap(
                row -> source.name(),
                row -> Checkpoint.fromJson(row.get(0), "in cdcsink.checkpoints")));
  }

  @Override
  public void reset(Map<String, Checkpoint> checkpoints) {
    Checkpoint next = checkpoints.get(source.name());
    if (!hasStore && next != null) {
      server.execute(
          "REPLACE INTO cdcsink.checkpoints VALUES (?, ?)", source.name(), next.toJson());
    }
  }

  @Override
  public boolean isBeingRead() {
    return server.isClaimed();
  }

  /**
   * Every table gets a new snapshot. The copies are emptied first, unless the log can still say
   * which rows were deleted.
   */
  @Override
  public Map<String, Position> beginnings(Map<String, Checkpoint> current) {
    Checkpoint checkpoint = current.get(source.name());
    if (checkpoint == null) {
      return Map.of();
    } else if (!source.takesSnapshots()) {
      throw new SetupException(
          "Only a snapshot can send the tables again, so take snapshot.mode out of the properties.");
    }
    BinlogProgress old = BinlogProgress.of(checkpoint.position());
    boolean hasGap = server.gapBefore(old) != null;
    BinlogProgress next =
        hasGap ? BinlogProgress.first(server.id(), server.catalog(Set.of()).place()) : old;
    for (String table : old.tables()) {
      boolean missed = hasGap || BinlogProgress.TRUNCATE.equals(old.due().get(table));
      next = next.withDue(table, missed ? BinlogProgress.TRUNCATE : BinlogProgress.START);
    }
    return Map.of(source.name(), next.stored());
  }

  @Override
  public Map<String, Position> ends(Map<String, Checkpoint> current) {
    Checkpoint checkpoint = current.get(source.name());
    if (checkpoint == null) {
      throw new SetupException(
          "The pipeline has no checkpoint yet. To begin at the end, set the property snapshot.mode to no_data.");
    }
    BinlogProgress old = BinlogProgress.of(checkpoint.position());
    BinlogServer.Catalog now = server.catalog(old.definitions().keySet());
    BinlogProgress next =
        BinlogProgress.first(server.id(), now.place()).at(now.place(), now.definitions());
    for (var due : old.due().entrySet()) {
      next = next.withDue(due.getKey(), due.getValue());
    }
    return Map.of(source.name(), next.stored());
  }

  @Override
  public Set<String> gaps(Map<String, Checkpoint> current) {
    Checkpoint checkpoint = current.get(source.name());
    return checkpoint != null && server.gapBefore(BinlogProgress.of(checkpoint.position())) != null
        ? Set.of(source.name())
        : Set.of();
  }

  @Override
  public void close() {
    server.close();
  }
}
