package io.cdcsink.debezium.internal.engine;

import io.debezium.embedded.async.AsyncEmbeddedEngine;
import io.debezium.engine.DebeziumEngine;
import org.apache.kafka.connect.source.SourceTask;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs Debezium's connectors so that none outlives its engine. */
public final class Connectors {
  private static final Logger log = LoggerFactory.getLogger(Connectors.class);

  private Connectors() {}

  /**
   * Blocks until the engine has ended. An engine whose closing is interrupted leaves its task
   * running, and that task would hold the slot for ever.
   */
  public static void runToEnd(DebeziumEngine<?> engine) {
    try {
      engine.run();
    } finally {
      ((AsyncEmbeddedEngine<?>) engine).runWithTask(Connectors::stop);
    }
  }

  private static void stop(SourceTask task) {
    try {
      task.stop();
    } catch (RuntimeException e) {
      log.debug("Debezium's task had never started, or had stopped already", e);
    }
  }
}
