package io.cdcsink.debezium;

import static java.util.stream.Collectors.toSet;

import io.cdcsink.change.Json;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * What a position means here.
 *
 * @param lsn where the log is read on: the end of a transaction, or where the slot began
 * @param tables those whose snapshot is complete
 */
record Progress(long lsn, Set<String> tables) {
  static Progress of(Position position) {
    try {
      if (Json.parse(position.cursor()).value() instanceof List<?> names) {
        return new Progress(
            position.offset(), names.stream().map(String::valueOf).collect(toSet()));
      }
    } catch (BadChangeException notJson) {
      // Reported below.
    }
    throw new SetupException("The checkpoint is not one that DebeziumSource wrote. Reset it.");
  }

  Position position() {
    return new Position(lsn, Json.of(new TreeSet<>(tables)).text());
  }
}
