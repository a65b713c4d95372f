package io.cdcsink.iceberg;

import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The cases of {@link CapturesTest} on the streams that the quick tests leave out. */
class CapturesCheck {
  private final CapturesTest cases = new CapturesTest();

  @BeforeEach
  void useFolder(@TempDir Path folder) {
    cases.folder = folder;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"pg-shop", "pg-open-across-snapshot", "pg-crash-early", "pg-blocking-snapshot"})
  void theCurrentRowsAreTheDatabases(String name) {
    cases.theCurrentRowsAreTheDatabases(name);
  }

  @ParameterizedTest
  @ValueSource(strings = {"mysql-shop", "mysql-compressed"})
  void countsEachChangeOnceAndVerifies(String name) {
    cases.countsEachChangeOnceAndVerifies(name);
  }
}
