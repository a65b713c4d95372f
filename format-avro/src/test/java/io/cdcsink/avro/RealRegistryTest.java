package io.cdcsink.avro;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.apicurio.registry.utils.converter.AvroConverter;
import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.format.Decoder;
import io.cdcsink.format.Format;
import io.cdcsink.format.Formats;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.MemoryDeadLetters;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.Redelivery;
import io.cdcsink.testkit.internal.Capture;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.json.JsonConverter;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real captures, written again as Avro by Apicurio's converter into Apicurio's registry. */
class RealRegistryTest {
  private static ApicurioServer registry;

  @BeforeAll
  static void start() throws IOException {
    registry = new ApicurioServer();
  }

  @AfterAll
  static void stop() {
    registry.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"pg-types", "mysql-types", "pg-toast-schemas"})
  void avroGivesTheSameChangesAsJsonWithSchemas(String name) {
    List<SourceRecord> json = recordsOf(name);
    List<Change> expected = decode(Formats.auto(), json);

    List<Change> changes = decode(AvroFormat.builder(registry.url()).build(), asAvro(json));

    assertThat(expected).hasSizeGreaterThan(9);
    assertThat(changes)
        .zipSatisfy(expected, (change, same) -> assertThat(facts(change)).isEqualTo(facts(same)));
  }

  @Test
  void redeliveredThroughAPipelineItEndsWithTheSameRows() {
    List<SourceRecord> json = recordsOf("mysql-types");
    MemorySink expected = MemorySink.create();
    CdcPipeline.from(MemorySource.of(json)).to(expected).run().block();
    MemorySink sink = MemorySink.create();

    CdcPipeline.from(MemorySource.of(Redelivery.of(asAvro(json), 1)))
        .format(AvroFormat.builder(registry.url()).build())
        .to(sink)
        .run()
        .block();

    assertThat(sink.rows("samples")).hasSize(6).isEqualTo(expected.rows("samples"));
  }

  @Test
  void aSchemaThatItLacksIsADeadLetterAndAWrongPathStopsThePipeline() {
    List<SourceRecord> unknown =
        List.of(new SourceRecord("t", 0, null, new byte[] {0, 0, 1, 0, 0}, List.of()));
    var deadLetters = new MemoryDeadLetters();
    Function<String, CdcPipeline> asking =
        url ->
            CdcPipeline.from(MemorySource.of(unknown))
                .format(AvroFormat.builder(url).build())
                .deadLetters(deadLetters)
                .to(MemorySink.create());

    asking.apply(registry.url()).run().block();

    assertThatThrownBy(() -> asking.apply(registry.root()).run().block())
        .hasMessageContaining("/apis/ccompat");
    assertThat(deadLetters.letters())
        .singleElement()
        .extracting(DeadLetter::reason)
        .asString()
        .contains("schemas/ids/65536", "does not have");
  }

  /** Less column names that Avro forbids, and floats that Connect reads back from JSON as 0. */
  private static List<SourceRecord> recordsOf(String capture) {
    return Capture.named(capture).records().stream()
        .filter(record -> !record.topic().endsWith("OddNames"))
        .filter(
            record ->
                record.value() == null || !new String(record.value(), UTF_8).contains("\"f4\":\""))
        .toList();
  }

  private static List<Object> facts(Change change) {
    return Arrays.asList(
        change.id(),
        change.version(),
        change.key().columns().toMap().keySet(),
        change.sourceTime(),
        change.isPartial(),
        change.row().schema().types(),
        text(change.before()),
        text(change.after()));
  }

  /** Every digit of every value, in one spelling. */
  private static String text(Row row) {
    return row == null ? null : Json.of(row.toMap()).text();
  }

  private static List<Change> decode(Format format, List<SourceRecord> records) {
    Map<String, Decoder> decoders = new HashMap<>();
    List<Change> changes = new ArrayList<>();
    for (SourceRecord record : records) {
      Decoder decoder =
          decoders.computeIfAbsent(record.topic(), topic -> format.decoder(topic, null));
      decoder.prepare(List.of(record)).block();
      changes.addAll(decoder.decode(record));
    }
    return changes;
  }

  private static List<SourceRecord> asAvro(List<SourceRecord> records) {
    BiFunction<String, byte[], byte[]> keys = converter(true);
    BiFunction<String, byte[], byte[]> values = converter(false);
    return records.stream()
        .map(
            r ->
                new SourceRecord(
                    r.topic(),
                    r.offset(),
                    keys.apply(r.topic(), r.key()),
                    values.apply(r.topic(), r.value()),
                    r.headers()))
        .toList();
  }

  private static BiFunction<String, byte[], byte[]> converter(boolean isKey) {
    var json = new JsonConverter();
    json.configure(Map.of(), isKey);
    var avro = new AvroConverter<>();
    avro.configure(
        Map.of(
            "apicurio.registry.url", registry.root() + "/apis/registry/v2",
            "apicurio.registry.auto-register", "true",
            "apicurio.registry.as-confluent", "true",
            "apicurio.registry.use-id", "contentId",
            "apicurio.registry.headers.enabled", "false"),
        isKey);
    return (topic, bytes) -> {
      SchemaAndValue data = json.toConnectData(topic, bytes);
      return bytes == null ? null : avro.fromConnectData(topic, data.schema(), data.value());
    };
  }
}
