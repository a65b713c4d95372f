package io.cdcsink.operations.internal.connector;

import io.cdcsink.check.Finding;
import java.util.regex.Pattern;

/** Checks the transforms that a connector lists. */
record TransformsCheck(ConnectorSettings settings) {
  /** Each of these has a replace.null.with.default of its own. */
  private static final String REPLACING_NULLS =
      ".*\\b(ExtractNewRecordState|(Cast|ExtractField|InsertField|MaskField|ReplaceField|SetSchemaMetadata"
          + "|TimestampConverter)\\$Value)";

  void run() {
    for (String name : settings.get("transforms").split("\\s*,\\s*", -1)) {
      String prefix = "transforms." + name + ".";
      String type = settings.get(prefix + "type");
      if (type.matches(REPLACING_NULLS)) {
        settings.rule(
            Finding::problem,
            prefix + "replace.null.with.default",
            "true",
            "true",
            "a NULL in a column that has a default arrives as that default. Set it to false.");
      }
      if (type.matches(".*ExtractNew(Record|Document)State")) {
        checkFlattening(prefix);
      } else if (type.matches(".*\\b(Filter|(MaskField|ReplaceField|ExtractField)\\$Value)")) {
        settings.ifSet(
            Finding::advice,
            Pattern.quote(prefix + "type"),
            "some changes or values never reach the copies. Remove that transform unless this is meant.");
      }
    }
  }

  private void checkFlattening(String prefix) {
    String mode = prefix + "delete.tombstone.handling.mode";
    String cure = "deletes never reach the copies. Set " + mode + "=rewrite.";
    boolean hasTombstones = !settings.get("tombstones.on.delete").equalsIgnoreCase("false");
    boolean hasOlderSettings =
        !settings.has(mode)
            && (settings.has(prefix + "delete.handling.mode")
                || settings.has(prefix + "drop.tombstones"));
    if (!hasOlderSettings) {
      settings.rule(
          Finding::problem, mode, "tombstone", hasTombstones ? "drop" : "drop|tombstone", cure);
      settings.rule(
          Finding::advice,
          mode,
          "tombstone",
          "(delete-to-)?tombstone",
          "a delete has no version, and older releases of Debezium drop it. Set it to rewrite.");
    } else if (!hasTombstones
        || !settings.get(prefix + "drop.tombstones").equalsIgnoreCase("false")) {
      settings.rule(Finding::problem, prefix + "delete.handling.mode", "drop", "drop", cure);
    }
    if (!(settings.get(prefix + "add.fields") + settings.get(prefix + "add.headers"))
        .matches("(?s).*(lsn|pos|scn|ord).*")) {
      settings
          .findings()
          .add(
              Finding.advice(
                  prefix
                      + "add.fields lacks the log's position, so a replay by the connector rolls rows back."
                      + " Add the fields that docs/formats.md lists under \"Flattened records\"."));
    }
    settings
        .findings()
        .add(
            Finding.advice(
                "A flattened record cannot carry a truncate. If tables are ever truncated, remove the transform "
                    + prefix
                    + "type."));
  }
}
