package io.cdcsink.debezium.internal.database;

import io.cdcsink.change.Table;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.database.internal.postgres.PostgresAddress;
import io.cdcsink.database.internal.server.Connector;
import io.cdcsink.database.internal.table.JdbcSession;
import io.cdcsink.debezium.internal.catalog.Coverage;
import io.cdcsink.debezium.internal.catalog.Review;
import io.cdcsink.debezium.internal.settings.Settings;
import io.cdcsink.debezium.internal.slot.Progress;
import io.cdcsink.debezium.internal.slot.SlotDatabase;
import io.cdcsink.debezium.internal.values.EventJson;
import io.cdcsink.debezium.internal.values.ExactValues;
import io.cdcsink.failure.SetupException;
import io.cdcsink.source.database.DatabaseSession;
import io.debezium.relational.TableId;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.connect.data.Schema;

/** The embedded PostgreSQL connector, with the converters that keep its values exact. */
public final class EmbeddedPostgres extends Connector {
  private final Settings settings;
  private final ExactValues values;
  private final EventJson json = new EventJson();

  private EmbeddedPostgres(Settings settings, Map<String, String> properties, ExactValues values) {
    super(properties);
    this.settings = settings;
    this.values = values;
  }

  public static DatabaseSession connect(Settings settings) {
    requireNoTransforms(settings.overrides());
    Properties properties = settings.forSnapshot(List.of());
    properties.remove("table.include.list");
    var values = new ExactValues(properties, settings.overrides().keySet(), List.of());
    Map<String, String> all = new HashMap<>();
    properties.forEach((name, value) -> all.put(name.toString(), value.toString()));
    return new JdbcSession(
        new PostgresAddress(settings.address()), new EmbeddedPostgres(settings, all, values));
  }

  /** A transform may hide or reshape anything. */
  public static void requireNoTransforms(Map<String, String> properties) {
    if (properties.containsKey("transforms")) {
      throw new SetupException(
          "Rows of the source database would not pass through Debezium's transforms. Take transforms"
              + " out of the source's properties, and shape the rows in the pipeline.");
    }
  }

  @Override
  public boolean isEmbedded() {
    return true;
  }

  /** The publication also holds the tables that a migration has set aside. */
  @Override
  public Predicate<Table> tables(Collection<Checkpoint> checkpoints) {
    Set<String> read = new HashSet<>(settings.tables());
    if (read.isEmpty()) {
      checkpoints.forEach(kept -> read.addAll(Progress.of(kept.position()).coverage().tables()));
    }
    if (read.isEmpty()) {
      try (var database = new SlotDatabase(settings)) {
        new Review(database, settings.scope(), Coverage.of(Set.of()))
            .tables()
            .forEach(table -> read.add(table.name()));
      }
    }
    return table -> read.contains(table.schema() + "." + table.name());
  }

  @Override
  public void noteKey(TableId table, List<String> columns) {
    values.addKey(table.toString(), columns);
  }

  @Override
  public byte[] json(Schema schema, Object value) {
    return json.value(schema, value);
  }

  @Override
  public void requireNoLoss() {
    values.requireNoLoss();
  }

  @Override
  public void close() {
    values.close();
  }
}
