package io.cdcsink.cli.manual;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import com.networknt.schema.ValidationMessage;
import io.cdcsink.cli.manual.Page.Block;
import io.cdcsink.pipelinefile.PipelineFile;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The schema in the repository is the declared keys', and a validator agrees with the loader. */
class JsonSchemaTest {
  private static final ObjectMapper YAML = new YAMLMapper();
  private static final JsonSchema SCHEMA =
      JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V7)
          .getSchema(PipelineFile.jsonSchema());

  private static Set<ValidationMessage> faults(String yaml) throws IOException {
    return SCHEMA.validate(YAML.readTree(yaml));
  }

  @Test
  void theCommittedFileIsTheGeneratedOne() throws IOException {
    assertThat(Files.readString(Page.ROOT.resolve("docs/pipeline.schema.json")))
        .withFailMessage(
            "The keys have changed. Run: bin/cdcsink schema > docs/pipeline.schema.json")
        .isEqualToNormalizingNewlines(PipelineFile.jsonSchema());
  }

  @ParameterizedTest
  @MethodSource("io.cdcsink.cli.manual.ManualTest#pipelineFiles")
  void theManualsFilesAreValid(Block block) throws IOException {
    assertThat(faults(block.code())).as(block.place()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{dedupe: '${D}', truncates: '${T:-apply}', shutdownTimeout: '${S}s', epochs: '${E}'}",
        "delivery: {lanes: '${LANES}', batchBytes: '${BYTES}'}",
        "{name: 7, dedupe: 'No', truncates: IGNORE, epochs: [2026-03-02T08:15:00Z]}",
        "sinks: {redis: {url: u}, tables: {orders: }}"
      })
  void variablesAndEverySpellingAreValid(String yaml) throws IOException {
    assertThat(faults(yaml)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "nmae: shop",
        "source: {kafka: {topic: a}}",
        "source: {file: a, kafka: {}}",
        "sinks: [{name: a}]",
        "sinks: [{redis: {as: xml}}]",
        "sinks: [{postgres: {}, tables: {orders: {redcat: [a]}}}]",
        "delivery: {lanes: many}",
        "delivery: {batchBytes: 8 megs}",
        "shutdownTimeout: 20",
        "dedupe: perhaps",
        "epochs: ['2026-03-02 08:15:00']",
        "tables: [orders]",
        "documents: {a: {with: {b: {with: {c: {tabel: c}}}}}}"
      })
  void aWrongFileIsInvalid(String yaml) throws IOException {
    assertThat(faults(yaml)).isNotEmpty();
  }
}
