package io.cdcsink.documents;

import static io.cdcsink.testkit.TestChange.insert;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.Branch;
import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.status.RunSummary;
import io.cdcsink.testkit.MemoryDeadLetters;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;

/** A log, a state and a copy that outlive the runs of a test. */
abstract class Shop {
  static final Join LINES = Join.many("lines").on("id", "order_id").columns("id");
  static final Join CUSTOMER = Join.one("customers").on("customer_id", "id").columns("name");
  static final Document ORDERS =
      Document.of("search", "orders")
          .columns("id")
          .with("customer", CUSTOMER)
          .with(
              "lines",
              LINES.with("product", Join.one("products").on("product_id", "id").columns("title")));

  @TempDir Path folder;
  final MemorySource source = MemorySource.unbounded();
  final MemorySink sink = MemorySink.create();
  final MemoryDeadLetters letters = new MemoryDeadLetters();
  private long lsn;

  Path file() {
    return folder.resolve("state.db");
  }

  /** Gives each change the next position in the log. */
  void add(TestChange... changes) {
    Stream.of(changes).forEach(change -> source.add(change.at(++lsn)));
  }

  void addOrder() {
    add(
        insert("lines", 10).with("order_id", 1).with("product_id", 5),
        insert("lines", 9).with("order_id", 1).with("product_id", 6),
        insert("orders", 1).with("customer_id", 7).with("status", "unpaid"),
        insert("customers", 7).with("name", "Ada").with("email", "ada@example.com"),
        insert("products", 5).with("title", "Tea"));
  }

  Documents documents(Document... documents) {
    Documents builder = Documents.builder().state(DocumentState.file(file()));
    Stream.of(documents).forEach(builder::add);
    return builder;
  }

  CdcPipeline.Builder pipeline(Document... documents) {
    return CdcPipeline.from(source).deadLetters(letters).documents(documents(documents).build());
  }

  Branch copy() {
    return Branch.to(sink).tables("search");
  }

  /** Runs to the end of the log. */
  RunSummary run(Document... documents) {
    return run(pipeline(documents).to(copy()));
  }

  RunSummary run(CdcPipeline pipeline) {
    source.end();
    return pipeline.run().block(Duration.ofMinutes(1));
  }

  Row document(Object id) {
    return sink.rows("search").get(id.toString());
  }

  static Row json(String singleQuoted) {
    return Row.fromJson(singleQuoted.replace('\'', '"'));
  }

  void assertDocument(Object id, String singleQuoted) {
    assertThat(document(id)).as("document %s", id).isNotNull();
    assertThat(new String(document(id).toJson(), UTF_8).replace('"', '\'')).isEqualTo(singleQuoted);
    assertThat(Row.of(document(id).toMap())).isEqualTo(json(singleQuoted));
  }

  List<Change> written() {
    return sink.batches().stream().flatMap(batch -> batch.changes().stream()).toList();
  }
}
