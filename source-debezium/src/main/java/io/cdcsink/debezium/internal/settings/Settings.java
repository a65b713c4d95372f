package io.cdcsink.debezium.internal.settings;

import static io.debezium.relational.Tables.ColumnNameFilterFactory.createExcludeListFilter;
import static io.debezium.relational.Tables.ColumnNameFilterFactory.createIncludeListFilter;
import static java.util.Map.entry;
import static java.util.stream.Collectors.joining;

import io.cdcsink.database.internal.postgres.PostgresAddress;
import io.cdcsink.debezium.internal.SeededOffsets;
import io.cdcsink.debezium.internal.SnapshotSelect;
import io.cdcsink.debezium.internal.catalog.Captured;
import io.cdcsink.debezium.internal.catalog.Patterns;
import io.cdcsink.debezium.internal.catalog.Scope;
import io.cdcsink.postgres.internal.PostgresUrl;
import io.debezium.relational.ColumnFilterMode;
import io.debezium.relational.Tables.ColumnNameFilter;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What the user chose, and Debezium's properties for it.
 *
 * @param tables as "schema.name"; empty if the user named none
 */
public record Settings(
    PostgresUrl address,
    String slot,
    String publication,
    Set<String> tables,
    Map<String, String> overrides,
    boolean allowsFilteredPublication,
    boolean stopAtEnd) {
  /** Puts a commit into the log that touches no table, and gives a place just before it. */
  public static final String MARK = "pg_logical_emit_message(true, 'cdcsink', '')";

  private static final String ORIGIN = "cdcsink";
  private static final String EXCLUDED_COLUMNS = "column.exclude.list";
  private static final String INCLUDED_COLUMNS = "column.include.list";

  private static final Map<String, String> DEFAULTS =
      Map.ofEntries(
          entry("topic.prefix", ORIGIN),
          entry("snapshot.mode", "initial"),
          entry("snapshot.query.mode", "custom"),
          entry("snapshot.query.mode.custom.name", SnapshotSelect.NAME),
          // A policy that appears after the catalog was read fails the snapshot, and hides nothing.
          entry("driver.options", "-c row_security=off"),
          entry("include.unknown.datatypes", "true"),
          entry("skipped.operations", "none"),
          entry("tombstones.on.delete", "false"),
          entry("extended.headers.enabled", "false"),
          // A transaction's end record lets the checkpoint pass it at once.
          entry("provide.transaction.metadata", "true"),
          // Without a commit to pass, the slot of quiet tables would hold the whole server's log.
          entry("heartbeat.interval.ms", "10000"),
          entry("heartbeat.action.query", "SELECT " + MARK),
          entry("poll.interval.ms", "50"),
          entry("status.update.interval.ms", "1000"),
          entry("snapshot.fetch.size", "1024"),
          entry("max.batch.size", "1024"),
          entry("max.queue.size", "4096"),
          entry("max.queue.size.in.bytes", String.valueOf(32 << 20)),
          entry("record.processing.threads", "1"),
          entry("executor.shutdown.timeout.ms", "1000"),
          entry("driver.connectTimeout", "5"));

  private static final Map<String, String> FIXED =
      Map.ofEntries(
          entry("connector.class", "io.debezium.connector.postgresql.PostgresConnector"),
          entry("plugin.name", "pgoutput"),
          entry("publication.autocreate.mode", "disabled"),
          entry("slot.drop.on.stop", "false"),
          entry("lsn.flush.mode", "connector"),
          entry("offset.storage", SeededOffsets.NAME),
          // The pipeline retries, and its health says that it does.
          entry("errors.max.retries", "0"),
          entry("slot.max.retries", "0"),
          entry("retriable.restart.connector.wait.ms", "100"));

  private static final Pattern FROM_THE_BUILDER =
      Pattern.compile(
          "database\\.(hostname|port|user|password|dbname|ssl(mode|rootcert|cert|key|password))"
              + "|slot\\.name|publication\\.name|(table|schema)\\.(in|ex)clude\\.list");
  private static final Pattern RESERVED =
      Pattern.compile(
          "(offset|cdcsink|converter|(key|value|header)\\.converter)(\\..*)?|flush\\.lsn\\.source");

  public static void checkProperty(String name, String value) {
    if (FROM_THE_BUILDER.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "Set "
              + name
              + " through the URL, credentials(), caCertificate(), slot(), publication() or tables()");
    }
    if (RESERVED.matcher(name).matches() || !FIXED.getOrDefault(name, value).equals(value)) {
      throw new IllegalArgumentException(
          name + " cannot be set: cdcsink handles positions, retries and the records' form itself");
    }
    if (name.equals("snapshot.mode") && !List.of("initial", "no_data").contains(value)) {
      throw new IllegalArgumentException(
          "snapshot.mode is initial or no_data. For another snapshot, take a new slot");
    }
    if (name.equals("heartbeat.interval.ms") && !value.matches("[1-9]\\d*")) {
      throw new IllegalArgumentException(
          "heartbeat.interval.ms must be above 0: a heartbeat marks the end of an empty snapshot");
    }
  }

  public String database() {
    return new PostgresAddress(address).database();
  }

  /** The first part of each topic's name, and each table's origin. */
  public String origin() {
    return overrides.getOrDefault("topic.prefix", ORIGIN);
  }

  public boolean takesSnapshots() {
    return !"no_data".equals(overrides.get("snapshot.mode"));
  }

  public Scope scope() {
    String included = overrides.get(INCLUDED_COLUMNS);
    ColumnNameFilter columns =
        included == null
            ? createExcludeListFilter(overrides.get(EXCLUDED_COLUMNS), ColumnFilterMode.SCHEMA)
            : createIncludeListFilter(included, ColumnFilterMode.SCHEMA);
    return new Scope(
        database(),
        slot,
        publication,
        tables,
        (table, column) -> columns.matches(null, table.schema(), table.table(), column),
        overrides.containsKey("message.key.columns") || overrides.containsKey("transforms"),
        takesSnapshots(),
        allowsFilteredPublication);
  }

  /** With no offset, Debezium begins with a snapshot. */
  public Properties forSnapshot(List<Captured> included) {
    var properties = new Properties();
    properties.putAll(DEFAULTS);
    // Two engines with the same JMX names would wait for each other.
    properties.put("custom.metric.tags", "slot=" + slot + ",run=" + UUID.randomUUID());
    properties.put("name", slot);
    properties.putAll(overrides);
    properties.putAll(FIXED);
    Properties login = new PostgresAddress(address).login();
    login.stringPropertyNames().stream()
        .filter(name -> !overrides.containsKey("driver." + name))
        .forEach(name -> properties.put("database." + name, login.getProperty(name)));
    properties.put("database.hostname", address.host());
    properties.put("database.port", String.valueOf(address.port()));
    properties.put("database.dbname", database());
    properties.put("slot.name", slot);
    properties.put("publication.name", publication);
    properties.put("table.include.list", patterns(included.stream().map(Captured::name)));
    String unpublished =
        patterns(
            included.stream()
                .flatMap(table -> table.unpublished().stream().map(c -> table.name() + "." + c)));
    if (!unpublished.isEmpty() && !overrides.containsKey(INCLUDED_COLUMNS)) {
      properties.merge(EXCLUDED_COLUMNS, unpublished, (theirs, ours) -> theirs + "," + ours);
    }
    included.forEach(
        table -> properties.put(SnapshotSelect.from(table.schema(), table.table()), table.from()));
    return properties;
  }

  /**
   * The offset names a commit and no place inside a transaction, so the server starts at a whole
   * transaction and Debezium has nothing to search for or to skip.
   */
  public Properties forStreaming(List<Captured> included, long lsn) {
    Properties properties = forSnapshot(included);
    properties.put("snapshot.mode", "no_data");
    properties.put(SeededOffsets.SEED, "{\"lsn\":%1$s,\"lsn_commit\":%1$s}".formatted(lsn));
    return properties;
  }

  /** Debezium would ignore letter case. */
  private static String patterns(Stream<String> names) {
    return names.map(name -> "(?-i)" + Patterns.literal(name)).collect(joining(","));
  }

  /** The overrides may hold secrets. */
  @Override
  public String toString() {
    return "slot " + slot + " of " + address;
  }
}
