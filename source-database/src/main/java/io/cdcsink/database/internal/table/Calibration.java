package io.cdcsink.database.internal.table;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.database.internal.server.Connector;
import io.cdcsink.database.internal.server.Relation;
import io.cdcsink.database.internal.server.Server;
import io.cdcsink.database.internal.server.Stamp;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.source.database.StreamedTable;
import io.cdcsink.source.database.TableReader;
import io.debezium.DebeziumException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * Finds the connector's settings from the stream's newest rows: it reads the same rows under each
 * setting in turn, and keeps a setting if they then agree with the stream in more cells.
 */
final class Calibration {
  private static final Map<String, List<String>> COMMON_MODES =
      Map.ofEntries(
          Map.entry("field.name.adjustment.mode", List.of("avro", "avro_unicode")),
          Map.entry("decimal.handling.mode", List.of("double", "string")),
          Map.entry("binary.handling.mode", List.of("base64", "base64-url-safe", "hex")),
          Map.entry(Converter.DECIMALS, List.of("numeric")),
          Map.entry("key.converter.decimal.format", List.of("numeric")),
          Map.entry(Converter.DEFAULTS, List.of("true")));

  private final Server server;
  private final Connector connector;
  private final Relation relation;
  private final StreamedTable streamed;

  Calibration(Server server, Connector connector, Relation relation, StreamedTable streamed) {
    this.server = server;
    this.connector = connector;
    this.relation = relation;
    this.streamed = streamed;
  }

  /**
   * How to read the table.
   *
   * @param possiblyMasked as in {@link TableReader#possiblyMaskedColumns()}
   */
  record Result(Selects selects, Set<String> possiblyMasked) {}

  Result run() throws SQLException {
    Map<String, String> properties = new HashMap<>(connector.properties());
    StreamedTable.Shown shown = streamed.shown();
    if (shown == null) {
      return new Result(new Selects(server, relation, form(properties), null), Set.of());
    }
    boolean keysHaveSchemas =
        shown.samples().isEmpty()
            ? shown.hasSchemas()
            : !shown.samples().get(0).key().columns().schema().isConnectWithoutSchema();
    properties.put("value" + Converter.SCHEMAS, String.valueOf(shown.hasSchemas()));
    properties.put("key" + Converter.SCHEMAS, String.valueOf(keysHaveSchemas));
    Stamp stamp = server.log().end();
    Comparison best = compare(properties, shown, stamp);
    Map<String, List<String>> modes = new TreeMap<>(COMMON_MODES);
    modes.putAll(server.modes());
    modes.keySet().removeAll(properties.keySet());
    // A key's rows are found only under the right modes, and then show the modes of other columns.
    for (boolean improved = true; improved && !best.isExact(); ) {
      improved = false;
      for (var mode : modes.entrySet()) {
        for (String value : mode.getValue()) {
          Map<String, String> tried = new HashMap<>(properties);
          tried.put(mode.getKey(), value);
          Comparison other = best.isExact() ? null : tryComparing(tried, shown, stamp);
          if (other != null && other.agreements() > best.agreements()) {
            best = other;
            properties = tried;
            improved = true;
          }
        }
      }
    }
    best.requireSameColumnsAndKey();
    best.requireKnownDecimals();
    properties.putAll(best.masks());
    RowForm form = form(properties);
    // The stream cannot have shown a column that was added after the table's last write.
    String writtenSince =
        form.unseenColumns().isEmpty()
            ? null
            : server.writtenSinceAdding(relation, form.unseenColumns());
    if (writtenSince != null) {
      form = new RowForm(server, connector, relation, streamed, properties, true);
    }
    return new Result(new Selects(server, relation, form, writtenSince), best.possiblyMasked());
  }

  private RowForm form(Map<String, String> properties) {
    return new RowForm(server, connector, relation, streamed, properties, false);
  }

  private Comparison compare(Map<String, String> properties, StreamedTable.Shown shown, Stamp stamp)
      throws SQLException {
    RowForm form = form(properties);
    var selects = new Selects(server, relation, form, null);
    List<Key> keys = shown.samples().stream().map(form::keyOf).filter(k -> !k.isNone()).toList();
    List<Change> rows;
    try {
      rows = selects.withKeys(keys, stamp);
    } catch (BadChangeException keysOfAnotherMode) {
      rows = List.of();
    }
    return new Comparison(
        streamed.table(), shown, form, rows, form.writer(stamp).emptyRow(), relation.table().id());
  }

  /** Null if the table's types or values have no form under these properties. */
  private @Nullable Comparison tryComparing(
      Map<String, String> properties, StreamedTable.Shown shown, Stamp stamp) throws SQLException {
    try {
      return compare(properties, shown, stamp);
    } catch (DebeziumException | ConnectException | BadChangeException | SetupException unfit) {
      return null;
    }
  }
}
