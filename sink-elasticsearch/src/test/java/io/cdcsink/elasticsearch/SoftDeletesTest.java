package io.cdcsink.elasticsearch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.change.Row;
import io.cdcsink.failure.SetupException;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.internal.SoftDeleteContract;
import io.cdcsink.testkit.server.ElasticsearchServer;
import java.util.Map;
import org.junit.jupiter.api.Test;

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
}
