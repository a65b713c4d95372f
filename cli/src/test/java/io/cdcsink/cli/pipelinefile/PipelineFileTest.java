package io.cdcsink.cli.pipelinefile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.CdcPipeline;
import io.cdcsink.config.ConfigException;
import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.ConfigType;
import io.cdcsink.pipelinefile.PipelineFile;
import io.cdcsink.pipelinefile.internal.yaml.Scalars;
import io.cdcsink.pipelinefile.internal.yaml.YamlFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class PipelineFileTest {
  private static final String SINK =
      "sinks:\n  - elasticsearch: {url: \"http://127.0.0.1:9200\"}\n";
  private static final String SOURCE = "source: {file: records.jsonl}\n";

  @TempDir Path folder;

  private CdcPipeline load(String yaml) throws IOException {
    Files.writeString(folder.resolve("records.jsonl"), "");
    return PipelineFile.load(
        Files.writeString(folder.resolve("p.yaml"), yaml), Map.of("ODD", "a: b # {c}"));
  }

  static Stream<Arguments> mistakes() {
    return Stream.of(
        Arguments.of(
            SOURCE + SINK + "deadletter: {file: d}",
            "line 4: unknown key \"deadletter\" in the file. Did you mean \"deadLetters\"?"),
        Arguments.of(
            "name: a\nsource:\n  kafka:\n    bootstrap_servers: x\n" + SINK,
            "line 4: unknown key \"bootstrap_servers\" in kafka. Did you mean \"bootstrapServers\"?"),
        Arguments.of(
            SOURCE + "sinks:\n  - elastic: {url: x}",
            "line 3: unknown key \"elastic\" in sinks. Did you mean \"elasticsearch\"?"),
        Arguments.of(
            SOURCE + "sinks:\n  - elasticsearch: {url: \"me:s3cret@host\"}",
            "line 3: url: An Elasticsearch URL must look like"),
        Arguments.of(
            SOURCE + "sinks:\n  - elasticsearch: {url: \"http://h\", password:s3cret}",
            "Did you mean \"password\"?"),
        Arguments.of(
            SOURCE + "sinks:\n  - elasticsearch: {url: \"http://me:s3cret@h}\n", "not valid YAML"),
        Arguments.of(SOURCE + "sinks:\n\t- x", "line 3: not valid YAML"),
        Arguments.of(
            "name:\u00A0shop\n" + SOURCE + SINK, "line 1: not valid YAML: it has a no-break space"),
        Arguments.of(
            SOURCE + SINK + "    tables: {orders: {target: {table}}}",
            "line 4: target must be one value. If it starts with { or [, put it in quotes"),
        Arguments.of(
            SOURCE + SINK + "    tables: {orders: {target: \"{tabel}\"}}", "unknown {tabel}"),
        Arguments.of(
            SOURCE + SINK + "tables:\n  orders:\n    types:\n      total: money2",
            "line 7: total: Unknown type"),
        Arguments.of(
            SOURCE + SINK + "shutdownTimeout: 30",
            "line 4: shutdownTimeout: expected a duration with its unit"),
        Arguments.of(SOURCE + SINK + "epochs: [2026-03-01]", "expected a time with its zone"),
        Arguments.of(
            SOURCE + SINK + "name: ${NOT_SET}",
            "line 4: the environment variable NOT_SET is not set"),
        Arguments.of(SOURCE + SOURCE + SINK, "line 2: source is given twice"),
        Arguments.of(SOURCE + SINK + SINK.substring(7), "Two sinks are named 'elasticsearch'"),
        Arguments.of("source: {file: nope.jsonl}\n" + SINK, "line 1: there is no file"),
        Arguments.of("source: {kafka: {bootstrapServers: h, topics: t}}\n" + SINK, "needs a name"),
        Arguments.of(SOURCE + SINK + "filter: opp == 'u'", "undeclared reference to 'opp'"),
        Arguments.of(SOURCE + SINK + "filter: after.status == 'open'", "Use keepRows"),
        Arguments.of(SOURCE + SINK + "tables: {users: {redact: [email]}}", "redactSecret"),
        Arguments.of(SOURCE + SINK + "name: " + "[".repeat(500), "Nesting Depth"),
        Arguments.of(SOURCE, "needs \"sinks\""),
        Arguments.of("# nothing\n", "is empty"));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void aMistakeIsNamedWithItsLineAndNoSecret(String yaml, String message) {
    assertThatThrownBy(() -> load(yaml))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void variablesAreTextWhateverTheyHoldAndNeedNotBeSetInComments() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("p.yaml"),
            "\uFEFF# ${NOT_SET}\r\na: {b: ${ODD}, c: \"${NOT_SET:-x}-$${ODD}\", d: 010}");

    assertThat(
            YamlFile.read(
                    file,
                    Map.of("ODD", "a: b # {c}"),
                    List.of(new ConfigKey("a", ConfigType.mapOf(ConfigType.Scalar.TEXT), "")))
                .required("a")
                .textEntries())
        .isEqualTo(Map.of("b", "a: b # {c}", "c", "x-${ODD}", "d", "010"));
  }

  @Test
  void aTypeWithACommaNeedsNoQuotesOutsideBraces() throws IOException {
    assertThat(
            load(
                SOURCE
                    + SINK
                    + "tables:\n  orders:\n    key: id\n    types:\n      total: NUMERIC(12, 2)\n"))
        .isNotNull();
    assertThatThrownBy(
            () -> load(SOURCE + SINK + "tables: {orders: {types: {total: decimal(12,2)}}}"))
        .hasMessageContaining("in quotes");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2026-03-02T08:15:00Z",
        "2026-03-02 08:15Z",
        "2026-03-02t09:15:00.000+01:00",
        "2026-03-02 10:15:00 +0200",
        "2026-03-02T03:15:00-05"
      })
  void readsEachSpellingOfATime(String text) {
    assertThat(Scalars.time(text)).isEqualTo("2026-03-02T08:15:00Z");
  }
}
