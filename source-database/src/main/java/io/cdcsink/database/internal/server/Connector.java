package io.cdcsink.database.internal.server;

import io.cdcsink.change.Table;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.source.SourceRecord;
import io.debezium.relational.TableId;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.json.JsonConverter;
import org.jspecify.annotations.Nullable;

/**
 * What is known of the connector whose records are imitated. An embedded one extends this class.
 */
public class Connector implements AutoCloseable {
  private final Map<String, String> properties;
  private final JsonConverter json = new JsonConverter();

  public Connector(Map<String, String> properties) {
    this.properties = properties;
    json.configure(Map.of("schemas.enable", false, "replace.null.with.default", false), false);
  }

  public Map<String, String> properties() {
    return properties;
  }

  /** The origin of its tables; null unless the properties are all that the connector has. */
  public final @Nullable String origin() {
    return properties().getOrDefault("topic.prefix", properties().get("database.server.name"));
  }

  public boolean isEmbedded() {
    return false;
  }

  /** Which of the tables that its properties let through it reads. */
  public Predicate<Table> tables(Collection<Checkpoint> checkpoints) {
    return table -> true;
  }

  /** Told of a table's key before the table's converters are made. */
  public void noteKey(TableId table, List<String> columns) {}

  /** Told of each row's record, for a connector whose snapshots are read this way. */
  public void noteRecord(SourceRecord record) {}

  /** The JSON for one converted value. */
  public byte[] json(Schema schema, Object value) {
    return json.fromConnectData("", schema, value);
  }

  /** Fails if a converter has lost a value. */
  public void requireNoLoss() {}

  @Override
  public void close() {}
}
