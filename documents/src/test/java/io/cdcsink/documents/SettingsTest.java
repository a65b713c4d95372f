package io.cdcsink.documents;

import static io.cdcsink.testkit.TestChange.insert;
import static io.cdcsink.testkit.TestChange.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.Branch;
import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.shape.Mappings;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.database.DatabaseSession;
import io.cdcsink.source.database.RowPage;
import io.cdcsink.source.database.StreamedTable;
import io.cdcsink.source.database.TableReader;
import io.cdcsink.testkit.TestChange;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** The settings of a pipeline and its sinks hold for documents as they do for tables. */
class SettingsTest extends Shop {
  private static final String SECRET = "a secret of enough length";

  @Test
  void aSinkCannotHideAColumnThatOnlyJoinedRowsHave() {
    addOrder();
    for (UnaryOperator<Change> hiding :
        List.of(
            Mappings.redact(SECRET, "name"),
            Mappings.drop("title"),
            Mappings.drop("lines.product.title"))) {
      for (var mapping : List.of(hiding, Mappings.forTable("search", hiding))) {
        assertThatThrownBy(() -> run(pipeline(ORDERS).to(copy().map(mapping))))
            .hasMessageContaining("which search has only in its joined rows");
      }
    }
    assertThat(written()).isEmpty();

    run(pipeline(ORDERS).to(copy().map(Mappings.drop("lines", "name?", "elsewhere"))));
    assertDocument(1, "{'id':1,'customer':{'name':'Ada'}}");
  }

  @Test
  void theSourceDatabaseCompletesAPartialChangeForTheState() {
    add(
        insert("orders", 1).with("customer_id", 7),
        update("customers", 7).with("name", "Ada").with("bio", TestChange.UNCHANGED));
    Row stored = json("{'id':7,'name':'Ada','bio':'Long','email':'ada@example.com'}");
    run(
        pipeline(
                Document.of("search", "orders")
                    .with("customer", Join.one("customers").on("customer_id", "id")))
            .sourceDatabase(() -> new OneRow(stored))
            .map(Mappings.forTable("customers", Mappings.drop("email?")))
            .to(copy()));
    assertThat(letters.letters()).isEmpty();
    assertDocument(1, "{'id':1,'customer_id':7,'customer':{'id':7,'name':'Ada','bio':'Long'}}");
  }

  @Test
  void aSinkThatWantsOneLaneGetsDocumentsInOne() {
    Sink ordered =
        new Sink() {
          @Override
          public String name() {
            return "ordered";
          }

          @Override
          public boolean wantsOneLane() {
            return true;
          }

          @Override
          public Mono<List<Outcome>> write(Batch batch) {
            return sink.write(batch);
          }

          @Override
          public Mono<Void> truncate(Change truncate) {
            return sink.truncate(truncate);
          }
        };
    Plan plan = Plan.of(pipeline(ORDERS).to(Branch.to(ordered).tables("search")));
    assertThat(plan.documents().plan().routes())
        .extracting(route -> route.delivery().lanes())
        .containsExactly(1);
  }

  /** A database that answers each look-up of a partial change with the same row. */
  private record OneRow(Row row) implements DatabaseSession, TableReader {
    @Override
    public Change rowAfter(Change change) {
      return change.toBuilder().after(row, Set.of()).build();
    }

    @Override
    public TableReader open(StreamedTable table) {
      return this;
    }

    @Override
    public boolean definesStream() {
      return true;
    }

    @Override
    public List<Table> tables() {
      return List.of();
    }

    @Override
    public List<Table> streamedTables(Collection<Checkpoint> checkpoints) {
      return List.of();
    }

    @Override
    public long estimatedRows() {
      return 1;
    }

    @Override
    public Set<String> unseenColumns() {
      return Set.of();
    }

    @Override
    public Set<String> possiblyMaskedColumns() {
      return Set.of();
    }

    @Override
    public RowPage read(String cursor, int maxRows, long maxBytes) {
      throw new UnsupportedOperationException();
    }

    @Override
    public RowPage lookUp(Collection<Key> keys) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void close() {}
  }
}
