package io.cdcsink.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.change.Row;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.contract.SinkContract;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** The sink class from the first release's manual still compiles, and passes today's contract. */
class ReleasedFolderSinkTest extends SinkContract {
  private static final Path SOURCE =
      Path.of("src/test/resources/released/0.1.0/FolderSink.java.txt");
  private static URLClassLoader compiled;

  @TempDir Path folder;

  /** Only the package changes, since today's example has the same name. */
  @BeforeAll
  static void compile(@TempDir Path classes) throws IOException {
    String source = Files.readString(SOURCE).replace("package io.cdcsink.examples;", "");
    Path file = Files.writeString(classes.resolve("FolderSink.java"), source);

    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(
                    null,
                    null,
                    null,
                    "-proc:none",
                    "-cp",
                    System.getProperty("java.class.path"),
                    file.toString()))
        .isZero();
    compiled = new URLClassLoader(new URL[] {classes.toUri().toURL()}, Sink.class.getClassLoader());
  }

  @AfterAll
  static void closeLoader() throws IOException {
    compiled.close();
  }

  @Override
  protected Sink newSink() {
    try {
      return compiled
          .loadClass("FolderSink")
          .asSubclass(Sink.class)
          .getConstructor(Path.class)
          .newInstance(folder);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  protected Map<String, Row> readBack(String table) {
    return FolderSinkTest.rowsIn(folderOf(table));
  }

  @Override
  protected void emptyTable(String table) {
    readBack(table).keySet().forEach(id -> folderOf(table).resolve(id + ".json").toFile().delete());
  }

  private Path folderOf(String table) {
    return folder.resolve("test.test.public." + table);
  }
}
