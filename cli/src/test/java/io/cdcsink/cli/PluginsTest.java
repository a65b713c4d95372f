package io.cdcsink.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.testkit.TestChange;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The examples' FolderSink, built into a jar as a user would, under the archive's own launcher. */
class PluginsTest {
  private static final Path EXAMPLES = Path.of("../examples/src/main").toAbsolutePath();
  private static final String CLASS_PATH = System.getProperty("java.class.path");

  @TempDir static Path built;
  @TempDir Path work;
  private Path home;

  private record Result(int status, String output) {}

  @BeforeAll
  static void buildTheJar() throws IOException {
    List<String> javac =
        new ArrayList<>(List.of("-proc:none", "-cp", CLASS_PATH, "-d", built + "/classes"));
    try (var sources =
        Files.newDirectoryStream(EXAMPLES.resolve("java/io/cdcsink/examples"), "Folder*.java")) {
      sources.forEach(source -> javac.add(source.toString()));
    }
    tool("javac", javac.toArray(String[]::new));
    tool(
        "jar",
        "cf",
        built + "/folder.jar",
        "-C",
        built + "/classes",
        ".",
        "-C",
        EXAMPLES + "/resources",
        "META-INF");
    String urls =
        Stream.of(CLASS_PATH.split(File.pathSeparator))
            .map(entry -> Path.of(entry).toUri().toString())
            .collect(joining("\n  "));
    Files.writeString(built.resolve("manifest"), "Class-Path: " + urls + "\n");
    tool("jar", "cfm", built + "/cdcsink.jar", built + "/manifest");
  }

  private static void tool(String name, String... arguments) {
    assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments))
        .as(name)
        .isZero();
  }

  @BeforeEach
  void unpack() throws IOException {
    home = work.resolve("with space");
    copy(Path.of("src/archive/cdcsink"), "bin");
    copy(Path.of("src/archive/plugins.sh"), "bin");
    copy(built.resolve("cdcsink.jar"), "lib");
    Files.write(
        work.resolve("records.jsonl"),
        Stream.of(
                TestChange.update("orders", 1).with("status", "open").with("total", 7.5),
                TestChange.update("orders", 2).with("status", "paid"),
                TestChange.delete("orders", 3))
            .map(change -> new String(change.toRecord().value(), UTF_8))
            .toList());
    Files.writeString(
        work.resolve("p.yaml"),
        """
        source: {file: records.jsonl}
        tables: {orders: {key: id}}
        checkpoints: {file: checkpoints.json}
        listen: off
        sinks: [{folder: {path: copy}, name: mine}]
        """);
  }

  private Path copy(Path file, String folder) throws IOException {
    return Files.copy(
        file, Files.createDirectories(home.resolve(folder)).resolve(file.getFileName()));
  }

  private Result cdcsink(Map<String, String> environment, String... arguments) throws Exception {
    List<String> command = new ArrayList<>(List.of("sh", home + "/bin/cdcsink"));
    command.addAll(List.of(arguments));
    var builder = new ProcessBuilder(command).directory(work.toFile()).redirectErrorStream(true);
    builder.environment().keySet().removeAll(List.of("CLASSPATH", "CDCSINK_PLUGINS"));
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder
        .environment()
        .put("JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Xlog:class+load:file=classes.log");
    builder.environment().putAll(environment);
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    return new Result(process.waitFor(), output);
  }

  private static void assertEnds(Result result, int status, String... texts) {
    Stream.of(texts).forEach(text -> assertThat(result.output()).contains(text));
    assertThat(result.status()).as(result.output()).isEqualTo(status);
  }

  @Test
  void aSinkInThePluginsFolderIsRunAndVerifiedWithNoOtherDriverLoaded() throws Exception {
    copy(built.resolve("folder.jar"), "plugins");

    assertEnds(cdcsink(Map.of(), "run", "p.yaml"), 0, "Read 3 records", "mine");
    assertThat(Files.readAllLines(work.resolve("classes.log")))
        .anyMatch(line -> line.contains(" io.cdcsink.examples.FolderSink "))
        .filteredOn(
            line ->
                line.matches(
                    ".*] (dev.cel|org.apache.avro|io.debezium|io.lettuce|io.r2dbc|io.netty|org.postgresql|co.elastic|org.elasticsearch|org.sqlite|com.google)\\..*"))
        .isEmpty();

    Path first = work.resolve("copy/test.test.public.orders/1.json");
    Files.writeString(first, Files.readString(first).replace("open", "wrong"));
    Files.copy(first, first.resolveSibling("9.json"));
    Files.delete(first.resolveSibling("2.json"));
    assertEnds(
        cdcsink(Map.of(), "verify", "p.yaml", "--json"),
        1,
        "\"missing\":1",
        "\"different\":1",
        "\"extra\":1");
    assertEnds(
        cdcsink(Map.of(), "verify", "p.yaml", "--repair", "--remove-extra"),
        0,
        "Every wrong row was put right");
    assertThat(first).content().contains("open");
    assertThat(first.resolveSibling("9.json")).doesNotExist();

    assertEnds(cdcsink(Map.of(), "guards", "clear", "p.yaml", "orders", "--yes"), 0, "mine");
    assertThat(first).content().contains("open").doesNotContain("version");
  }

  @Test
  void theJarIsFoundWhereverAUserWouldPutIt() throws Exception {
    String[] show = {"checkpoints", "show", "p.yaml"};
    String jar = built.resolve("folder.jar").toString();

    assertEnds(cdcsink(Map.of("CLASSPATH", jar), show), 0);
    assertEnds(cdcsink(Map.of("CDCSINK_PLUGINS", jar), show), 0);
    copy(built.resolve("folder.jar"), "elsewhere/folder-sink");
    assertEnds(cdcsink(Map.of("CDCSINK_PLUGINS", home + "/bin:" + home + "/elsewhere"), show), 0);
    copy(built.resolve("folder.jar"), "lib");
    assertEnds(cdcsink(Map.of(), show), 0);
  }

  @Test
  void aJarThatIsMissingBrokenOrThereTwiceIsNamed() throws Exception {
    assertEnds(
        cdcsink(Map.of("CDCSINK_PLUGINS", "gone.jar"), "run", "p.yaml"),
        2,
        "gone.jar, which does not exist");

    Path jar = Files.writeString(copy(built.resolve("folder.jar"), "plugins"), "half a download");
    assertEnds(
        cdcsink(Map.of(), "run", "p.yaml"),
        2,
        "line 5: unknown key \"folder\"",
        "Java cannot open",
        "folder.jar");

    Files.delete(jar);
    copy(built.resolve("folder.jar"), "plugins/1.0");
    copy(built.resolve("folder.jar"), "plugins/1.1");
    assertEnds(
        cdcsink(Map.of(), "run", "p.yaml"),
        2,
        "\"folder\" is registered twice",
        "1.0/folder.jar",
        "1.1/folder.jar");
  }
}
