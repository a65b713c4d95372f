package io.cdcsink.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.change.Row;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.failure.SetupException;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileCheckpointsTest extends StoreTest {
  private Path file;

  @BeforeEach
  void inAFolderThatIsNotThereYet(@TempDir Path folder) {
    file = folder.resolve("state/checkpoints.json");
  }

  @Override
  protected CheckpointStore newStore() {
    return FileCheckpoints.of(file);
  }

  @Override
  protected void damage(String pipeline, String partition) {
    try {
      Files.writeString(file, Files.readString(file).replace("offset", "garbage"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void anEmptyOrHalfWrittenFileIsDamage() throws IOException {
    use(newStore(), store -> store.save(name, at(5)));
    String whole = Files.readString(file);

    for (int length = 0; length < whole.length(); length++) {
      Files.writeString(file, whole.substring(0, length));
      assertThatThrownBy(() -> use(newStore(), store -> store.load(name)))
          .isInstanceOf(SetupException.class)
          .hasMessageContainingAll("damaged", file.toString());
    }
  }

  @Test
  void aNewerFormatIsNamed() throws IOException {
    use(newStore(), store -> store.save(name, at(5)));
    Files.writeString(file, "{\"format\":2}");

    failureOf(newStore()).hasMessageContainingAll("format 2", "Upgrade");
  }

  @Test
  void aSecondStoreIsRefusedWithoutFreeingTheLock() throws Exception {
    CheckpointStore first = newStore();
    first.open().block();
    try {
      failureOf(newStore()).hasMessageContaining("in use by another store");

      Process second = startSaver();
      try {
        assertThat(second.inputReader().readLine()).contains("in use by another process");
      } finally {
        second.destroyForcibly().waitFor();
      }
    } finally {
      first.close().block();
    }
  }

  @Test
  void aProcessThatIsKilledWhileSavingLeavesAWholeFileAndNoLock() throws Exception {
    Process saver = startSaver();
    try {
      assertThat(saver.inputReader().readLine()).isEqualTo("saving");
      failureOf(newStore()).hasMessageContaining("in use by another process");
      for (int i = 0; i < 2_000; i++) {
        assertThat(Row.fromJson(Files.readString(file)).has("pipelines")).isTrue();
      }
    } finally {
      saver.destroyForcibly().waitFor();
    }

    Map<String, Checkpoint> stored = use(newStore(), store -> store.load("saver"));
    assertThat(stored).containsOnlyKeys("p0");
  }

  /** Without the drivers, as a user of the file store alone has it. */
  private Process startSaver() throws IOException {
    String classPath =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .filter(entry -> !entry.matches(".*(redis-client|lettuce|r2dbc|netty).*"))
            .collect(Collectors.joining(File.pathSeparator));
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    return new ProcessBuilder(
            java,
            "-XX:TieredStopAtLevel=1",
            "-cp",
            classPath,
            Saver.class.getName(),
            file.toString())
        .redirectError(ProcessBuilder.Redirect.DISCARD)
        .start();
  }

  /** A second process, which saves for as long as the test's JVM lives. */
  static final class Saver {
    private Saver() {}

    public static void main(String[] args) {
      ProcessHandle test = ProcessHandle.current().parent().orElseThrow();
      CheckpointStore store = FileCheckpoints.of(Path.of(args[0]));
      try {
        store.open().then(store.save("saver", at(0))).block();
      } catch (SetupException e) {
        System.out.println(e.getMessage());
        return;
      }
      System.out.println("saving");
      for (long offset = 1; test.isAlive(); offset++) {
        store.save("saver", at(offset)).block();
      }
    }
  }
}
