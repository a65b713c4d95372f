package io.cdcsink.elasticsearch;

import static io.cdcsink.elasticsearch.Deliveries.deliver;
import static io.cdcsink.testkit.TestChange.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Row;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.server.ElasticsearchServer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReservedNamesTest {
  private static final ElasticsearchServer server = ElasticsearchServer.shared();

  private final String table = Deliveries.newName();
  private final ElasticsearchSink.Builder builder = ElasticsearchSink.builder(server.url());

  @Test
  void aMongoDocumentNeedsNoSetting() {
    String whole =
        "{\"_id\":{\"$oid\":\"65a1\"},\"name\":\"Aino\",\"d\":{\"$numberDecimal\":\"3.10\"}}";
    Map<String, String> update = Map.of("updatedFields", "{\"name\":\"Eino\"}");
    List<SourceRecord> records =
        List.of(mongo("c", 1, "after", whole), mongo("u", 2, "updateDescription", update));

    CdcPipeline.from(MemorySource.of(records)).to(builder.build()).run().block();

    assertThat(server.rows(table))
        .isEqualTo(
            Map.of("65a1", Row.fromJson("{\"_id_column\":\"65a1\",\"name\":\"Eino\",\"d\":3.10}")));
  }

  private SourceRecord mongo(String op, int ord, String member, Object value) {
    Map<String, Object> source =
        Map.of(
            "connector", "mongodb", "db", "shop", "collection", table, "ts_ms", 1000, "ord", ord);
    Row event = Row.of(Map.of("op", op, "source", source)).with("after", null).with(member, value);
    byte[] key = Row.of(Map.of("id", "{\"$oid\":\"65a1\"}")).toJson();
    return new SourceRecord("m.shop." + table, 0, key, event.toJson(), List.of());
  }

  @Test
  void everyReservedNameIsStoredMergedAndVerified() {
    String names =
        "_id,_id_column,_index,_source,_routing,_version,_seq_no,_primary_term,_doc_count,_ignored,_tier,_cdc,, ";
    TestChange whole = update(table, 1);
    TestChange partial = update(table, 1).at(2);
    Row expected = Row.empty().with("id", 1);
    for (String name : names.split(",", -1)) {
      whole = whole.with(name, "of " + name);
      partial = partial.with(name, name.equals("_cdc") ? "new" : TestChange.UNCHANGED);
      expected = expected.with(name + "_column", name.equals("_cdc") ? "new" : "of " + name);
    }

    deliver(builder, whole);
    deliver(builder, partial);

    assertThat(server.rows(table)).isEqualTo(Map.of("1", expected));
    Sink sink = builder.build();
    var batch = new Batch(List.of(partial.toChange(), whole.toChange()));
    var found = sink.open().then(sink.copy().read(batch)).block();
    sink.close().block();
    assertThat(found.get(0).differing()).isEmpty();
    assertThat(found.get(1).differing()).containsExactly("_cdc_column");
  }
}
