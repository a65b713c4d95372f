package io.cdcsink.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.CdcPipeline;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Records as Debezium's ByLogicalTableRouter leaves them: several tables on one topic. */
class TableRouterTest {
  private static final String FIELD = "__dbz__physicalTableIdentifier";

  private final MemorySink sink = MemorySink.create();
  private int position;

  @ParameterizedTest
  @CsvSource({
    FIELD + ", my.shop.users_, false",
    FIELD + ", my.shop.users_, true",
    FIELD + ", anything-, false",
    "shard, my.shop.users_, false",
    "shard, my.shop.users_, true",
    "shard, '', false",
    ", , false",
    ", , true"
  })
  void eachTableKeepsItsOwnKey(String field, String value, boolean schemas) {
    CdcPipeline.from(routed(field, value, schemas)).to(sink).run().block();

    assertThat(sink.rows("users_0").keySet()).containsExactly("1");
    assertThat(sink.rows("users_1").keySet()).containsExactly("2");
  }

  @Test
  void aKeyColumnOfTheRowStaysThoughItsValueNamesTheTable() {
    String row = "{'id':1,'kind':'my.shop.users_0'}";
    CdcPipeline.from(MemorySource.of(List.of(record(row, value(0, "c", "null", row)))))
        .to(sink)
        .run()
        .block();

    assertThat(sink.rows("users_0").keySet()).containsExactly("1:my.shop.users_0");
  }

  private MemorySource routed(String field, String value, boolean schemas) {
    String one = "{'id':1,'name':'Aino'}";
    String oneOfSecond = key(1, field, value + 1, schemas);
    return MemorySource.of(
        List.of(
            record(key(1, field, value + 0, schemas), value(0, "c", "null", one)),
            record(oneOfSecond, value(1, "c", "null", one)),
            record(
                key(2, field, value + 1, schemas), value(1, "c", "null", "{'id':2,'name':'Bo'}")),
            record(oneOfSecond, value(1, "d", one, "null")),
            record(oneOfSecond, null)));
  }

  private static String key(int id, String field, String value, boolean schemas) {
    String payload =
        "{'id':" + id + (field == null ? "" : ",'" + field + "':'" + value + "'") + "}";
    String fields =
        "{'type':'int32','field':'id'}"
            + (field == null ? "" : ",{'type':'string','field':'" + field + "'}");
    return schemas
        ? "{'schema':{'type':'struct','fields':[%s]},'payload':%s}".formatted(fields, payload)
        : payload;
  }

  private String value(int shard, String op, String before, String after) {
    return ("{'before':%s,'after':%s,'op':'%s','source':{'connector':'mysql','name':'my','db':'shop',"
            + "'table':'users_%d','ts_ms':1790000001000,'server_id':1,'file':'binlog.000004','pos':%d,'row':0}}")
        .formatted(before, after, op, shard, ++position);
  }

  private static SourceRecord record(String key, String value) {
    return new SourceRecord(
        "my.shop.users", 0, json(key), value == null ? null : json(value), List.of());
  }

  private static byte[] json(String text) {
    return text.replace('\'', '"').getBytes(UTF_8);
  }
}
