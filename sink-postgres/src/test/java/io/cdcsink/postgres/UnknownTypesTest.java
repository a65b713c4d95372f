package io.cdcsink.postgres;

import static io.cdcsink.testkit.TestChange.delete;
import static io.cdcsink.testkit.TestChange.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.CdcPipeline;
import io.cdcsink.failure.SetupException;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.MemorySource;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The sink never decodes a value by a type that nobody has stated. */
class UnknownTypesTest extends DatabaseTest {
  private static final String POSTGRES = "'connector':'postgresql','lsn':1";
  private static final String MYSQL = "'connector':'mysql','file':'binlog.000004','pos':1,'row':0";

  @BeforeEach
  void createTheTable() {
    db.execute(
        """
        CREATE DOMAIN price AS numeric(14,4);
        CREATE TABLE t (id int PRIMARY KEY, ytd numeric(14,4), free numeric, prices price[], cash money,
          ratio float8, small numeric(4), bin bytea, bits bit(4), at timestamp, zoned timestamptz,
          day date, clock time, span interval, query tsquery, token uuid)
        """);
  }

  @Test
  void anEncodedValueStopsThePipelineWithTheLinesToPaste() {
    String row =
        "'ytd':'LcbA','prices':['LcbA'],'cash':'B88=','bin':'AP8=','bits':'Cg==','at':1,'day':1,'clock':1,'span':1";

    assertThatThrownBy(() -> run(sink(), Map.of(), record(POSTGRES, row, null)))
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll(
            """
            tables:
              t:
                types:
                  ytd: "decimal(PRECISION,SCALE)"
                  prices: "decimal(PRECISION,SCALE)[]"
                  cash: "decimal(PRECISION,SCALE)"
                  bin: "bytea"
                  bits: "bit(LENGTH)"
                  at: "timestamp(DIGITS)"
                  day: "date"
                  clock: "time(DIGITS)"
                  span: "interval"
            """,
            "sameTypesAsSource: true\n")
        .hasMessageNotContaining("LcbA");
    assertThat(values("SELECT id FROM t")).isEmpty();
  }

  @Test
  void theDeclarationIsRefusedIfTheRecordShowsOtherwise() {
    for (SourceRecord record :
        List.of(
            record(MYSQL, "'at':1767261600000", null),
            record("'file':'binlog.000004','pos':1,'row':0", "'ytd':'LcbA'", null),
            record(POSTGRES, "'ytd':'1500.00'", null),
            record(POSTGRES, "'small':'1500'", null),
            record(POSTGRES, "'free':'1500'", null),
            record(POSTGRES, "'ratio':'B88='", null),
            record(POSTGRES, "'zoned':1767261600000", null),
            record(POSTGRES, "'bin':'00ff00'", null),
            record(POSTGRES, "'bin':'deadbeefdeadbeef'", null),
            record(POSTGRES, "'bin':'deadbeef'", "{'field':'bin','type':'string'}"),
            record(POSTGRES, "'at':1767261600000", "{'field':'at','type':'int64'}"))) {
      assertThatThrownBy(() -> run(sink().sameTypesAsSource(), Map.of(), record))
          .isInstanceOf(SetupException.class)
          .hasMessageContainingAll("types:", "sameTypesAsSource does not apply");
    }
    assertThat(values("SELECT id FROM t")).isEmpty();
  }

  @Test
  void declaredTypesAreUsedWhateverTheTargetsAre() {
    run(
        sink(),
        Map.of(
            "ytd",
            "decimal(12,2)",
            "free",
            "decimal",
            "ratio",
            "decimal(6,2)",
            "at",
            "datetime",
            "bin",
            "hex"),
        record(
            MYSQL,
            "'ytd':'LcbA','free':'1500','ratio':'B88=','at':1767261600000,'bin':'deadbeef'",
            null));

    assertThat(value("SELECT concat_ws(' ', ytd, free, ratio, at, bin) FROM t"))
        .isEqualTo("30000.0000 1500 19.99 2026-01-01 10:00:00 \\xdeadbeef");
  }

  @Test
  void aStreamWithSchemasNeedsNoDeclaration() {
    run(
        sink(),
        Map.of(),
        record(
            MYSQL,
            "'ytd':'1500','query':'J2En','token':'AAECAwQFBgcICQoLDA0ODw=='",
            "{'field':'ytd','type':'string'},{'field':'query','type':'bytes'},{'field':'token','type':'bytes'}"));

    assertThat(value("SELECT concat_ws(' ', ytd, query, token) FROM t"))
        .isEqualTo("1500.0000 'a' 00010203-0405-0607-0809-0a0b0c0d0e0f");
  }

  @Test
  void anEncodedKeyStopsADeleteAndAComparisonToo() {
    db.execute("CREATE TABLE days (id date PRIMARY KEY); INSERT INTO days VALUES ('1970-01-02')");

    assertThatThrownBy(() -> deliver(delete("days", 1))).hasMessageContaining("id: \"date\"");
    assertThatThrownBy(() -> read(sink().build(), insert("days", 1)))
        .isInstanceOf(SetupException.class);
    assertThat(values("TABLE days")).hasSize(1);

    deliver(sink().sameTypesAsSource().build(), delete("days", 1));
    assertThat(values("TABLE days")).isEmpty();
  }

  private void run(PostgresSink.Builder sink, Map<String, String> types, SourceRecord record) {
    CdcPipeline.Builder pipeline = from(MemorySource.of(List.of(record)));
    (types.isEmpty() ? pipeline : pipeline.types("t", types)).to(sink.build()).run().block();
  }

  private static SourceRecord record(String source, String columns, String fields) {
    String value =
        "{'op':'c','after':{'id':1,%s},'source':{%s,'table':'t','ts_ms':1}}"
            .formatted(columns, source);
    if (fields != null) {
      value =
          "{'schema':{'type':'struct','fields':[{'field':'after','type':'struct','fields':[%s]}]},'payload':%s}"
              .formatted(fields, value);
    }
    return SourceRecord.of("t", "{\"id\":1}", value.replace('\'', '"'));
  }
}
