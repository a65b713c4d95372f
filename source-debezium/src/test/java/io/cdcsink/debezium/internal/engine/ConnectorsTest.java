package io.cdcsink.debezium.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.debezium.internal.SeededOffsets;
import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.StopEngineException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.source.SourceConnector;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.junit.jupiter.api.Test;

public class ConnectorsTest {
  private static final AtomicBoolean stopped = new AtomicBoolean();

  @Test
  void aTaskIsStoppedThoughItsLastCommitIsInterrupted() {
    var properties = new Properties();
    properties.put("name", "failing");
    properties.put("connector.class", FailingConnector.class.getName());
    properties.put("offset.storage", SeededOffsets.NAME);
    properties.put("executor.shutdown.timeout.ms", "100");

    Connectors.runToEnd(
        DebeziumEngine.create(Connect.class)
            .using(properties)
            .notifying(
                (events, committer) -> {
                  committer.markProcessed(events.get(0));
                  throw new StopEngineException("Enough");
                })
            .build());

    assertThat(stopped).isTrue();
  }

  public static class FailingConnector extends SourceConnector {
    @Override
    public Class<? extends Task> taskClass() {
      return FailingTask.class;
    }

    @Override
    public List<Map<String, String>> taskConfigs(int maxTasks) {
      return List.of(Map.of());
    }

    @Override
    public ConfigDef config() {
      return new ConfigDef();
    }

    @Override
    public String version() {
      return "1";
    }

    @Override
    public void start(Map<String, String> properties) {}

    @Override
    public void stop() {}
  }

  public static class FailingTask extends SourceTask {
    @Override
    public List<SourceRecord> poll() {
      return List.of(
          new SourceRecord(Map.of("log", 1), Map.of("offset", 1), "t", Schema.STRING_SCHEMA, "x"));
    }

    @Override
    public void commit() throws InterruptedException {
      throw new InterruptedException();
    }

    @Override
    public void stop() {
      stopped.set(true);
    }

    @Override
    public String version() {
      return "1";
    }

    @Override
    public void start(Map<String, String> properties) {}
  }
}
