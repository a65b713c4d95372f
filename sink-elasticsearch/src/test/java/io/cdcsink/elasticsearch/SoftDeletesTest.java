package io.cdcsink.elasticsearch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.Branch;
import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Row;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.internal.SoftDeleteContract;
import io.cdcsink.testkit.server.ElasticsearchServer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

class SoftDeletesTest extends SoftDeleteContract.WithCopy {
  private static final ElasticsearchServer server = ElasticsearchServer.shared();

  @Override
  protected Sink newSink() {
    return ElasticsearchSink.builder(server.url()).build();
  }

  @Override
  protected Map<String, Row> readBack() {
    return server.rows(table);
  }

  @Override
  protected int seeds() {
    return 2;
  }

  @Test
  void theTimeIsADateThatASearchCanUse() {
    deliver(row(1, "a", 1), deleted(1, 2), row(2, "b", 3));

    assertThat(server.call("GET", "/" + table + "/_mapping/field/deleted_at", "").text(table))
        .contains("\"type\":\"date");
  }

  @Test
  void aFieldThatCannotHoldTheTimeStopsThePipelineAtTheFirstRow() {
    server.call(
        "PUT",
        "/" + table,
        "{\"mappings\":{\"properties\":{\"deleted_at\":{\"type\":\"boolean\"}}}}");

    assertThatThrownBy(() -> deliver(row(1, "a", 1)))
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll("deleted_at", "cannot hold the time of a soft delete");
  }

  @Test
  void anIngestPipelineIsRefusedBeforeTheFirstRowAndByTheTools() {
    Sink rewriting = ElasticsearchSink.builder(server.url()).pipeline("enrich").build();
    CdcPipeline pipeline =
        CdcPipeline.from(MemorySource.of(row(1, "a", 1)))
            .to(Branch.to(rewriting).softDelete(table, "deleted_at"));
    Sink ofTools = PipelineView.of(pipeline).sink("elasticsearch").sink();
    var batch = new Batch(List.of(row(1, "a", 1).toChange()));
    Mono<?> read =
        Mono.usingWhen(
            ofTools.open().thenReturn(ofTools), open -> open.copy().read(batch), Sink::close);

    for (Mono<?> use : List.of(pipeline.run(), read)) {
      assertThatThrownBy(use::block)
          .isInstanceOf(SetupException.class)
          .hasMessageContaining("Take softDelete or the ingest pipeline off");
    }
  }
}
