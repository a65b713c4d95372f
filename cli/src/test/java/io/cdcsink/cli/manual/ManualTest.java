package io.cdcsink.cli.manual;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.cdcsink.cli.manual.Page.Block;
import io.cdcsink.pipelinefile.PipelineFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The manual's Java compiles, its YAML is read and its links lead somewhere. */
class ManualTest {
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)");
  private static final Map<String, String> REQUIRED_KEYS =
      Map.of(
          "name:", " shop",
          "source:", " {kafka: {bootstrapServers: 'localhost:9092', topics: [orders]}}",
          "sinks:", " [{redis: {url: 'redis://localhost'}}]");

  @Test
  void javaCompiles() throws IOException {
    List<Block> blocks =
        Page.all().stream()
            .flatMap(page -> page.blocks("java").filter(block -> !isQuoted(page, block)))
            .toList();

    assertThat(blocks).isNotEmpty();
    assertThat(JavaBlocks.errors(blocks)).isEmpty();
  }

  @Test
  void aMethodThatIsGoneWouldBeFound() throws IOException {
    var block = new Block("page.md:7", "CdcPipeline.from(source).gone();");

    assertThat(JavaBlocks.errors(List.of(block)))
        .singleElement()
        .asString()
        .contains("page.md:7", "gone()");
  }

  /** From a source file that its page links to, which another module compiles. */
  private static boolean isQuoted(Page page, Block block) {
    return page.links().stream()
        .filter(link -> link.endsWith(".java"))
        .map(link -> Page.read(page.path().resolveSibling(link)).text())
        .anyMatch(file -> file.replaceAll("\\s", "").contains(block.code().replaceAll("\\s", "")));
  }

  static Stream<Block> pipelineFiles() throws IOException {
    return Page.all().stream()
        .flatMap(page -> page.blocks("yaml"))
        .filter(block -> !block.code().startsWith("# prometheus.yml"));
  }

  @ParameterizedTest
  @MethodSource("pipelineFiles")
  void yamlIsRead(Block block, @TempDir Path folder) throws IOException {
    var yaml = new StringBuilder(block.code());
    REQUIRED_KEYS.forEach(
        (key, value) -> {
          if (block.code().lines().noneMatch(line -> line.startsWith(key))) {
            yaml.append(key).append(value).append('\n');
          }
        });
    Path file = Files.writeString(folder.resolve("pipeline.yaml"), yaml);
    Map<String, String> environment =
        VARIABLE
            .matcher(yaml)
            .results()
            .map(variable -> variable.group(1))
            .distinct()
            .collect(toMap(name -> name, name -> "long-enough-for-a-secret"));

    assertThatCode(() -> PipelineFile.load(file, environment))
        .as(block.place())
        .doesNotThrowAnyException();
  }

  /** A type that no page names belongs in an internal package, or is package-private. */
  @Test
  void everyPublicTypeIsNamed() throws IOException {
    String manual =
        Page.all().stream()
                .filter(page -> !page.path().endsWith("CHANGELOG.md"))
                .map(Page::text)
                .collect(joining("\n"))
            + Files.readString(Page.ROOT.resolve(".ci/implied-types"));
    Set<String> words = new HashSet<>(List.of(manual.split("\\W+", -1)));

    assertThat(PublicTypes.names())
        .contains("CdcPipeline", "RedisSink", "SinkContract")
        .filteredOn(name -> !words.contains(name))
        .isEmpty();
  }

  @Test
  void linksLeadSomewhere() throws IOException {
    assertThat(Page.all()).flatMap(Page::links).isNotEmpty();
    assertThat(Page.all()).flatMap(ManualTest::brokenLinks).isEmpty();
  }

  @Test
  void aMissingFileOrHeadingWouldBeFound() {
    var page = new Page(Page.ROOT.resolve("a.md"), "[a](docs) [b](gone.md) [c](README.md#gone)");

    assertThat(brokenLinks(page)).containsExactly("a.md: gone.md", "a.md: README.md#gone");
  }

  private static List<String> brokenLinks(Page page) {
    return page.links().stream()
        .filter(link -> !leadsSomewhere(page, link))
        .map(link -> page + ": " + link)
        .toList();
  }

  private static boolean leadsSomewhere(Page page, String link) {
    String[] parts = link.split("#", 2);
    Path file = parts[0].isEmpty() ? page.path() : page.path().resolveSibling(parts[0]);
    return Files.exists(file)
        && (parts.length == 1 || Page.read(file).anchors().contains(parts[1]));
  }
}
