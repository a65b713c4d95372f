package io.cdcsink.operations.internal.connector;

import io.cdcsink.change.ColumnType.Kind;
import io.cdcsink.check.Finding;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The defaults here are those of Debezium 3.7 and Kafka Connect 4.4. */
public record ConnectorCheck(ConnectorSettings settings, boolean canBackfill, Set<Kind> columns) {
  private static final String NULLS =
      "a NULL in a column that has a default arrives as that default. ";

  /** {@code columns} are the types that the stream is known to have. */
  public static List<Finding> run(Path file, boolean canBackfill, Set<Kind> columns) {
    List<Finding> findings = new ArrayList<>();
    Finding.attempt(
        findings::add,
        () ->
            new ConnectorCheck(
                    new ConnectorSettings(ConnectorFile.read(file), findings), canBackfill, columns)
                .run());
    return findings.stream().distinct().map(finding -> finding.about("the connector")).toList();
  }

  private void run() {
    if (!settings.isWord("connector.class")) {
      return;
    }
    if (!settings.isFor("debezium|postgres|mysql|mariadb|sqlserver|oracle|mongodb")) {
      settings.findings().add(Finding.notChecked("It is not one of Debezium's connectors."));
      return;
    }
    checkChanges();
    checkFailures();
    checkSnapshot();
    checkValues();
    checkConverter();
    new TransformsCheck(settings).run();
  }

  private void checkChanges() {
    // The other connectors send no truncates.
    String operations =
        settings.isFor("postgres|mysql|mariadb|oracle|yugabyte") ? "[cudt]" : "[cud]";
    settings.rule(
        Finding::problem,
        "skipped.operations",
        "t",
        "([cudtr], *| )*" + operations + "( *, *[cudtr]?)*",
        "those changes never reach the copies (c: inserts, u: updates, d: deletes, t: truncates). Set it to none.");
    settings.rule(
        Finding::problem,
        "slot.drop.on.stop",
        "false",
        "true",
        "the changes that are made while the connector is stopped are lost. Set it to false.");
    settings.rule(
        Finding::problem,
        "producer.override.acks",
        "all",
        "0|1",
        "a broker's failure can lose changes. Set it to all.");
    settings.rule(
        Finding::advice,
        "capture.mode",
        "",
        "change_streams(_with_pre_image)?",
        "an update inside a field is a dead letter. Set it to change_streams_update_full.");
    settings.ifSet(
        Finding::advice,
        "column\\.((in|ex)clude\\.list|(white|black)list|mask\\..*)|field\\.exclude\\.list",
        "the copies lack some columns' values. Remove it unless that is meant.");
    settings.ifSet(
        Finding::problem,
        "column\\.truncate\\.to\\.\\d+\\.chars",
        "longer values are cut short. Remove it, and shape the rows in the pipeline.");
  }

  private void checkFailures() {
    for (String failure :
        List.of(
            "event.processing.failure", "event.deserialization.failure", "inconsistent.schema")) {
      settings.rule(
          Finding::problem,
          failure + ".handling.mode",
          "fail",
          "warn|skip|ignore",
          "a change that the connector cannot read is dropped. Set it to fail.");
    }
    settings.rule(
        Finding::problem,
        "errors.tolerance",
        "none",
        "all",
        "a change that cannot be converted, transformed or sent is dropped. Set it to none.");
    settings.rule(
        Finding::advice,
        "schema.history.internal.skip.unparseable.ddl",
        "false",
        "true",
        "the connector can miss a migration, and misread the rows after it. Set it to false.");
    if (!settings.isFor("mongodb")) {
      settings.rule(
          Finding::advice,
          "event.converting.failure.handling.mode",
          "warn",
          "warn|skip",
          "a value that the connector cannot convert arrives as null. Set it to fail.");
    }
  }

  private void checkSnapshot() {
    settings.rule(
        canBackfill ? Finding::advice : Finding::problem,
        "snapshot.mode",
        "initial",
        "never|no_data|schema_only",
        "the rows that are there already never reach the copies. Set it to initial, or give the pipeline a"
            + " sourceDatabase and run: cdcsink backfill PIPELINE.yaml");
    settings.rule(
        Finding::problem,
        "snapshot.mode",
        "initial",
        "initial_only",
        "no change follows the snapshot. Set it to initial.");
    settings.rule(
        Finding::advice,
        "snapshot.mode",
        "initial",
        "always|when_needed",
        "a new snapshot can take the place of changes, and the rows deleted meanwhile stay. Set it to initial.");
    settings.ifSet(
        Finding::advice,
        "snapshot\\.(select\\.statement\\.overrides|include\\.collection\\.list)",
        "the snapshot may leave out rows. Remove it unless that is meant.");
  }

  private void checkValues() {
    settings.rule(
        Finding::problem,
        "decimal.handling.mode",
        "precise",
        "double",
        "decimals lose digits. Set it to precise or string.");
    settings.rule(
        Finding::problem,
        "time.precision.mode",
        "adaptive",
        "connect",
        "times lose their microseconds. Remove it.");
    if (!settings.get("unavailable.value.placeholder").equals("__debezium_unavailable_value")) {
      settings.ifSet(
          Finding::problem,
          "(unavailable|toasted)\\.value\\.placeholder",
          "the placeholder of an unchanged large value would be stored as the value. Remove it.");
    }
    if (settings.isFor("postgres")) {
      settings.rule(
          columns.contains(Kind.INTERVAL) ? Finding::problem : Finding::advice,
          "interval.handling.mode",
          "numeric",
          "numeric",
          "an interval's months and years arrive as an average length. If a table has intervals, set it to string.");
      settings.rule(
          Finding::advice,
          "include.unknown.datatypes",
          "false",
          "false",
          "a column of a type that Debezium does not know, such as a composite, is left out. If a table has one, set it to true.");
      settings.rule(
          Finding::advice,
          "decimal.handling.mode",
          "precise",
          "precise",
          "NaN and the infinities in a numeric column arrive as null. If a table has them, set it to string.");
    } else if (settings.isFor("mysql|mariadb")) {
      settings.rule(
          Finding::advice,
          "bigint.unsigned.handling.mode",
          "long",
          "long",
          "a BIGINT UNSIGNED from 2^63 up arrives as a negative number. If a table has one, set it to precise.");
    }
  }

  /** Kafka Connect ignores value.converter.* unless the connector names its converter. */
  private void checkConverter() {
    String converter = settings.get("value.converter");
    boolean hasDefaults = !settings.isFor("mongodb");
    if (converter.isEmpty() && hasDefaults) {
      settings
          .findings()
          .add(
              Finding.problem(
                  "value.converter is not set, so the worker's is used, and any value.converter.* here is"
                      + " ignored. Its replace.null.with.default is true by default, so "
                      + NULLS
                      + "Set value.converter=org.apache.kafka.connect.json.JsonConverter and"
                      + " value.converter.replace.null.with.default=false."));
    } else if (converter.matches("(.*\\.)?Json(Converter)?")) {
      if (hasDefaults) {
        settings.rule(
            Finding::problem,
            "value.converter.replace.null.with.default",
            "true",
            "true",
            NULLS + "Set it to false.");
      }
      settings.rule(
          Finding::advice,
          "value.converter.schemas.enable",
          "true",
          "false",
          "decimals and times are decoded only if the pipeline declares their types. Set it to true, or declare them.");
    } else if (converter.equals("io.confluent.connect.avro.AvroConverter") && hasDefaults) {
      settings.rule(
          Finding::problem,
          "value.converter.ignore.default.for.nullables",
          "false",
          "false",
          NULLS + "Set it to true.");
    } else {
      settings.rule(
          Finding::problem,
          "value.converter",
          "",
          "[\\w.]*(String|Protobuf|JsonSchema|CloudEvents)Converter",
          "no format of cdcsink's reads the records. Use org.apache.kafka.connect.json.JsonConverter, or Avro.");
    }
  }
}
