package io.cdcsink.differential.stream;

import io.cdcsink.differential.database.MariaDbSource;
import io.cdcsink.testkit.server.MariaDbServer;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SameRowsCheck {
  @Test
  void rowsFromMariaDbEqualTheStreams() {
    try (var server = MariaDbServer.start()) {
      try (var database = new MariaDbSource(server, "plain")) {
        new SameRows(database, Map.of()).assertSame();
      }
      Map<String, String> modes = new HashMap<>(SameRowsTest.OTHER_MODES);
      modes.remove("time.precision.mode"); // the connector has no other for times past a day
      try (var database = new MariaDbSource(server, "modes")) {
        new SameRows(database, modes).assertSame();
      }
    }
  }
}
