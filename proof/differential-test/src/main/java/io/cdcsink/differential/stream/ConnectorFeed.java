package io.cdcsink.differential.stream;

import io.cdcsink.CdcPipeline;
import io.cdcsink.differential.database.SourceDatabase;
import io.cdcsink.differential.schema.Chance;
import java.util.Map;

/** Reads the source as Kafka Connect would, into a log from which the pipeline reads. */
public final class ConnectorFeed implements Feed {
  private final Encoding encoding;
  private final PartitionedLog log;
  private final Connector connector;
  private final Pipelines pipelines;
  private final Chance chance;

  public ConnectorFeed(
      SourceDatabase database, StreamKind stream, Pipelines pipelines, Chance chance) {
    this.pipelines = pipelines;
    this.chance = chance;
    encoding =
        stream == StreamKind.AVRO
            ? new AvroEncoding()
            : new JsonEncoding(stream == StreamKind.SCHEMAS);
    log = new PartitionedLog(chance.between(1, 4));
    connector = new Connector(database, Map.of(), record -> log.append(encoding.encode(record)));
  }

  @Override
  public void start() {
    connector.start();
  }

  @Override
  public void interrupt() {
    if (chance.percent(50)) {
      connector.crash();
    } else {
      connector.catchUp();
    }
    read(chance.between(20, 100), chance.percent(50));
  }

  @Override
  public void catchUp() {
    connector.catchUp();
    read(100, true);
  }

  private void read(int percent, boolean keepsCheckpoints) {
    if (pipelines.hasRedeclaredTypes()) {
      log.acceptChangedSettings();
    }
    pipelines.finish(
        pipelines.start(
            CdcPipeline.from(log.source(percent, keepsCheckpoints, chance.split()))
                .format(encoding.format())));
  }

  @Override
  public void close() {
    try (encoding) {
      connector.close();
    }
  }
}
