package io.cdcsink.debezium.internal.binlog;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.database.internal.mysql.Binlog;
import io.cdcsink.failure.SetupException;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What a position means here. It holds the whole schema history that a restart needs: one
 * definition for each table.
 *
 * @param position in {@code file}, between two transactions
 * @param definitions each table as it was at that position: its CREATE TABLE, or Debezium's JSON
 * @param due for each table whose snapshot is unfinished, {@link #START}, {@link #TRUNCATE} or the
 *     cursor of its next page
 */
record BinlogProgress(
    int format,
    String serverId,
    String file,
    long position,
    Map<String, String> definitions,
    Map<String, String> due) {

  static final String START = "start";

  /** Changes to the table were missed, so its copies are emptied before its snapshot. */
  static final String TRUNCATE = "truncate";

  static final String START_OVER =
      "To empty the copies and take new snapshots, run:\n  cdcsink checkpoints reset PIPELINE.yaml --to beginning --yes";

  private static final int FORMAT = 1;
  private static final int POSITION_BITS = 36;
  private static final ObjectMapper JSON = new ObjectMapper();

  BinlogProgress {
    definitions = Collections.unmodifiableMap(new TreeMap<>(definitions));
    due = Collections.unmodifiableMap(new TreeMap<>(due));
  }

  static BinlogProgress first(String serverId, Binlog.Place place) {
    return new BinlogProgress(FORMAT, serverId, place.file(), place.position(), Map.of(), Map.of());
  }

  static BinlogProgress of(Position position) {
    try {
      long format = JSON.readTree(position.cursor()).path("format").asLong();
      if (format > FORMAT && position.cursor().contains("\"serverId\"")) {
        throw new SetupException(
            "The checkpoint's cursor has format %d, and this release reads up to %d. Upgrade cdcsink."
                .formatted(format, FORMAT));
      }
      return JSON.readValue(position.cursor(), BinlogProgress.class);
    } catch (JsonProcessingException damaged) {
      throw new SetupException(
          "The checkpoint is not one of a binary log. Give the pipeline another name or store.");
    }
  }

  static long offset(Binlog.Place place) {
    return (place.fileNumber() << POSITION_BITS) | place.position();
  }

  static String describe(long offset) {
    return "%d position %d"
        .formatted(offset >>> POSITION_BITS, offset & ((1L << POSITION_BITS) - 1));
  }

  Binlog.Place place() {
    return new Binlog.Place(file, position);
  }

  Position stored() {
    return new Position(offset(place()), JSON.valueToTree(this).toString());
  }

  Set<String> tables() {
    Set<String> tables = new TreeSet<>(definitions.keySet());
    tables.addAll(due.keySet());
    return tables;
  }

  BinlogProgress at(Binlog.Place place, Map<String, String> definedThere) {
    return new BinlogProgress(FORMAT, serverId, place.file(), place.position(), definedThere, due);
  }

  /** {@code state} is null once the snapshot is finished. */
  BinlogProgress withDue(String table, @Nullable String state) {
    Map<String, String> changed = new HashMap<>(due);
    changed.compute(table, (name, old) -> state);
    return new BinlogProgress(FORMAT, serverId, file, position, definitions, changed);
  }

  /** For a table whose changes are not read from here on. */
  BinlogProgress losing(String table) {
    Map<String, String> kept = new HashMap<>(definitions);
    kept.remove(table);
    return at(place(), kept).withDue(table, TRUNCATE);
  }
}
