package io.cdcsink.postgres;

import static org.awaitility.Awaitility.await;

import io.cdcsink.CdcPipeline;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.Source;
import io.cdcsink.status.SinkSummary;
import io.cdcsink.testkit.MemoryDeadLetters;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import java.time.Duration;
import java.util.List;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.BeforeEach;
import reactor.core.publisher.Mono;

/** Gives each test an empty database, and short ways to deliver changes to it. */
abstract class DatabaseTest {
  static final Delivery IMPATIENT =
      Delivery.defaults().withBackoff(Duration.ofMillis(5), Duration.ofMillis(20)).withAttempts(3);
  static final Delivery PERSISTENT =
      IMPATIENT.withBackoff(Duration.ofMillis(10), Duration.ofMillis(100)).withAttempts(10_000);

  static final PostgresDatabase db = PostgresServer.shared().newDatabase();

  final MemoryDeadLetters deadLetters = new MemoryDeadLetters();

  @BeforeEach
  void emptyTheDatabase() {
    db.execute("DROP SCHEMA IF EXISTS public, cdcsink, other CASCADE; CREATE SCHEMA public");
  }

  static PostgresSink.Builder sink() {
    return PostgresSink.builder(db.url());
  }

  CdcPipeline.Builder from(Source source) {
    return CdcPipeline.from(source).delivery(IMPATIENT).deadLetters(deadLetters);
  }

  SinkSummary deliver(TestChange... changes) {
    return deliver(sink().build(), changes);
  }

  SinkSummary deliver(Sink sink, TestChange... changes) {
    return from(MemorySource.of(changes)).to(sink).run().block().sink(sink.name());
  }

  /** As one batch, with no engine to retry or split it. */
  static List<Outcome> write(Sink sink, List<TestChange> changes) {
    var batch = new Batch(changes.stream().map(TestChange::toChange).toList());
    return Mono.usingWhen(sink.open().thenReturn(sink), open -> open.write(batch), Sink::close)
        .block();
  }

  static List<Outcome> write(TestChange... changes) {
    return write(sink().build(), List.of(changes));
  }

  /** What verify is told of the change's key. */
  static Copy.Found read(Sink sink, TestChange change) {
    var batch = new Batch(List.of(change.toChange()));
    return Mono.usingWhen(
            sink.open().thenReturn(sink), open -> open.copy().read(batch), Sink::close)
        .block()
        .get(0);
  }

  /** The values of a query's only column, as PostgreSQL spells them. */
  static List<String> values(String select) {
    return db.query("SELECT v::text FROM (" + select + ") q (v)").stream()
        .map(row -> row.text("v"))
        .toList();
  }

  static String value(String select) {
    return values(select).get(0);
  }

  List<String> reasons() {
    return deadLetters.letters().stream().map(DeadLetter::reason).toList();
  }

  static ConditionFactory eventually() {
    return await().atMost(Duration.ofSeconds(60)).pollInterval(Duration.ofMillis(50));
  }
}
