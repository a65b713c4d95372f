package io.cdcsink.cli.manual;

import static java.util.stream.Collectors.joining;

import com.sun.source.util.JavacTask;
import io.cdcsink.cli.manual.Page.Block;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** Compiles a page's Java: a whole file if it begins with its imports, and else statements. */
final class JavaBlocks {
  private static final String PACKAGES =
      """
      avro change checkpoint database deadletter debezium elasticsearch failure format kafka operations
      postgres postgres.source redis shape sink source status stores testkit testkit.contract
      testkit.server config pipelinefile opensearch documents kafka.sink iceberg
      """;
  private static final String IMPORTS =
      Stream.of(PACKAGES.strip().split("\\s+"))
              .map(name -> "import io.cdcsink." + name + ".*;")
              .collect(joining())
          + """
          import io.cdcsink.*;
          import io.micrometer.prometheusmetrics.*;
          import java.math.*;
          import java.nio.file.*;
          import java.time.*;
          import java.util.*;
          import java.util.regex.*;
          import reactor.core.publisher.*;
          import static java.nio.charset.StandardCharsets.*;
          import static org.assertj.core.api.Assertions.*;
          """;

  private JavaBlocks() {}

  /** The compiler's complaints, each with its block's place. */
  static List<String> errors(List<Block> blocks) throws IOException {
    var found = new DiagnosticCollector<JavaFileObject>();
    List<Unit> units = blocks.stream().map(Unit::new).toList();
    var task =
        (JavacTask)
            ToolProvider.getSystemJavaCompiler()
                .getTask(null, null, found, List.of("-proc:none"), null, units);
    task.analyze();
    return found.getDiagnostics().stream()
        .map(error -> error.getSource() + ": " + error.getMessage(Locale.ROOT))
        .toList();
  }

  private static final class Unit extends SimpleJavaFileObject {
    private final Block block;

    Unit(Block block) {
      super(URI.create("page:///" + block.place()), Kind.SOURCE);
      this.block = block;
    }

    @Override
    public String getCharContent(boolean ignoreEncodingErrors) {
      return block.code().startsWith("import ")
          ? block.code()
          : "%s abstract class %s extends %s { Object run() { if (true) { %s } return null; } }"
              .formatted(
                  IMPORTS,
                  block.place().replaceAll("\\W", "_"),
                  Surroundings.class.getName(),
                  block.code());
    }

    @Override
    public boolean isNameCompatible(String simpleName, Kind kind) {
      return !simpleName.endsWith("-info");
    }

    @Override
    public String toString() {
      return block.place();
    }
  }
}
