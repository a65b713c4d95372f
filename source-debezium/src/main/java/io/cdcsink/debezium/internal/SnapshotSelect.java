package io.cdcsink.debezium.internal;

import io.debezium.relational.TableId;
import io.debezium.snapshot.spi.SnapshotQuery;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** A snapshot's query. Debezium's own would read rows whose changes the stream never has. */
public final class SnapshotSelect implements SnapshotQuery {
  /** The value for {@code snapshot.query.mode.custom.name}. */
  public static final String NAME = "cdcsink";

  private static final String FROM = "cdcsink.from.";

  private Map<String, ?> properties = Map.of();

  /** The property that holds what follows FROM for this table. */
  public static String from(String schema, String table) {
    return FROM + new TableId(null, schema, table).toDoubleQuotedString();
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public void configure(Map<String, ?> properties) {
    this.properties = properties;
  }

  @Override
  public Optional<String> snapshotQuery(String table, List<String> columns) {
    String from = Objects.toString(properties.get(FROM + table), table);
    return Optional.of("SELECT %s FROM %s".formatted(String.join(", ", columns), from));
  }
}
