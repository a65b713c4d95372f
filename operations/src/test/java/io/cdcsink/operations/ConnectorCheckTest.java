package io.cdcsink.operations;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.check.Finding;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Connector files, as people save them. */
class ConnectorCheckTest {
  private static final String SOUND =
      """
      connector.class=io.debezium.connector.postgresql.PostgresConnector
      database.password=hunter2
      skipped.operations=none
      value.converter=org.apache.kafka.connect.json.JsonConverter
      value.converter.replace.null.with.default=false
      """;
  private static final String UNWRAP =
      "transforms=u;transforms.u.type=io.debezium.transforms.ExtractNewRecordState;";
  private static final String KEEPING_NULLS =
      UNWRAP + "transforms.u.replace.null.with.default=false;";

  @TempDir Path folder;

  private List<String> problems(byte[] content) throws IOException {
    List<Finding> findings = Check.connector(Files.write(folder.resolve("connector"), content));
    assertThat(findings.toString()).doesNotContain("hunter2");
    return findings.stream().filter(Finding::isProblem).map(Finding::message).toList();
  }

  private List<String> problems(String content) throws IOException {
    return problems(content.getBytes(UTF_8));
  }

  @Test
  void harmlessSettingsAreNoProblem() throws IOException {
    assertThat(problems(SOUND + "column.mask.hash.SHA-256.with.salt.hunter2=a.b.c")).isEmpty();
    assertThat(
            problems(
                SOUND
                    + (KEEPING_NULLS + "transforms.u.delete.tombstone.handling.mode=rewrite")
                        .replace(';', '\n')))
        .isEmpty();
    assertThat(problems("connector.class=io.debezium.connector.mongodb.MongoDbConnector"))
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "skipped.operations=u, d | skipped.operations is u, d",
        "value.converter= | value.converter is not set",
        "value.converter=io.confluent.connect.avro.AvroConverter | ignore.default.for.nullables",
        "decimal.handling.mode=DOUBLE | decimals lose digits",
        "decimal.handling.mode=\"double\" | decimal.handling.mode has quotes",
        "snapshot.mode=never # hunter2 | snapshot.mode has quotes, a comment",
        "errors.tolerance=all\u00A0 | an odd character",
        "connector.class=\"PostgresConnector\" | connector.class has quotes",
        "database.sslcert=C:\\users | backslash",
        "time.precision.mode=connect | microseconds",
        "errors.tolerance=all | errors.tolerance",
        "event.processing.failure.handling.mode=warn | is dropped",
        "slot.drop.on.stop=true | slot.drop.on.stop",
        "snapshot.mode=no_data | backfill",
        "unavailable.value.placeholder=hunter2 | placeholder",
        UNWRAP + " | transforms.u.replace.null.with.default is true by default",
        KEEPING_NULLS + "tombstones.on.delete=false | deletes never reach",
        KEEPING_NULLS + "transforms.u.drop.tombstones=true | deletes never reach"
      })
  void aSettingThatLosesDataIsNamed(String settings, String expected) throws IOException {
    assertThat(problems(SOUND + settings.replace(';', '\n')))
        .singleElement()
        .asString()
        .contains(expected);
  }

  @Test
  void everyWayOfSavingShowsTheSameDefaults() throws IOException {
    String json =
        """
        {"connector.class": "io.debezium.connector.postgresql.PostgresConnector", "tasks.max": 1,
         "value.converter": "org.apache.kafka.connect.json.JsonConverter", "slot.drop.on.stop": true,
         "skipped.operations": null, "table.include.list": ["a", "b"]}""";
    String rest = "\uFEFF{\"name\": \"shop\", \"config\": " + json.replace("\n", "\r\n") + "}\r\n";
    String properties =
        String.join(
            "\r\n",
            "\uFEFFconnector.class = io.debezium.connector.postgresql.PostgresConnector ",
            "# note",
            "value.converter: org.apache.kafka.connect.json.\\",
            "  JsonConverter",
            "slot.drop.on.stop=true ");

    List<String> expected = problems(json);

    assertThat(expected).hasSize(3);
    assertThat(expected.toString())
        .contains(
            "skipped.operations is t by default", "replace.null.with.default is true by default");
    assertThat(List.of(problems(rest), problems(rest.getBytes(UTF_16LE)), problems(properties)))
        .containsOnly(expected);
  }

  @Test
  void aFileThatIsNoConnectorsIsAProblem() throws IOException {
    assertThat(problems("{\n\"password\": hunter2}")).singleElement().asString().contains("line 2");
    assertThat(problems("{\"connector.class\": \"MongoDbConnector\"}\n{}"))
        .singleElement()
        .asString()
        .contains("not one valid JSON object, at line 2");
    assertThat(problems("kind: KafkaConnector\nspec:\n  class: PostgresConnector"))
        .singleElement()
        .asString()
        .contains("Strimzi", "/connectors/NAME/config");
    assertThat(problems("")).singleElement().asString().contains("no connector.class");
  }
}
