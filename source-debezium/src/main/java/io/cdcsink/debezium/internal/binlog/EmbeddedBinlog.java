package io.cdcsink.debezium.internal.binlog;

import io.cdcsink.change.Table;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.database.internal.server.Connector;
import io.cdcsink.source.SourceRecord;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The embedded MySQL or MariaDB connector, whose snapshots are pages of the source database. */
final class EmbeddedBinlog extends Connector {
  private final BinlogSource source;
  private final Consumer<SourceRecord> records;

  EmbeddedBinlog(BinlogSource source, Consumer<SourceRecord> records) {
    super(BinlogProperties.ofValues(source));
    this.source = source;
    this.records = records;
  }

  @Override
  public boolean isEmbedded() {
    return true;
  }

  @Override
  public Predicate<Table> tables(Collection<Checkpoint> checkpoints) {
    Set<String> read = new HashSet<>(source.named());
    if (read.isEmpty()) {
      checkpoints.forEach(kept -> read.addAll(BinlogProgress.of(kept.position()).tables()));
    }
    if (read.isEmpty()) {
      try (var server = new BinlogServer(source)) {
        read.addAll(server.keyedTables());
      }
    }
    return table -> read.contains(table.database() + "." + table.name());
  }

  @Override
  public void noteRecord(SourceRecord record) {
    records.accept(record);
  }
}
