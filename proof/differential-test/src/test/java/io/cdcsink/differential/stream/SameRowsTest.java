package io.cdcsink.differential.stream;

import io.cdcsink.differential.database.PostgresSource;
import io.cdcsink.differential.database.ScratchDatabases;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The reader is told nothing of the connector's properties. */
class SameRowsTest {
  static final Map<String, String> OTHER_MODES =
      Map.of(
          "decimal.handling.mode", "string",
          "time.precision.mode", "isostring",
          "binary.handling.mode", "hex",
          "interval.handling.mode", "string",
          "bigint.unsigned.handling.mode", "precise",
          "column.exclude.list", ".*people.pin",
          "column.mask.with.3.chars", ".*people.card",
          "message.key.columns", "(.*).typed:id");

  @Test
  void rowsFromPostgresEqualTheStreams() {
    try (var server = new ScratchDatabases()) {
      try (var database = new PostgresSource(server, "plain")) {
        new SameRows(database, Map.of()).assertSame();
      }
      try (var database = new PostgresSource(server, "modes")) {
        new SameRows(database, OTHER_MODES).assertSame();
      }
    }
  }
}
