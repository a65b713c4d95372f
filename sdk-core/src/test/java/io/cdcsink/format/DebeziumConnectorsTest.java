package io.cdcsink.format;

import static io.cdcsink.format.Topic.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.change.Change;
import io.cdcsink.change.Completeness;
import io.cdcsink.failure.SetupException;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DebeziumConnectorsTest {
  private static final String KEY = "{'id':1}";
  private static final String MONGO_KEY = "{'id':'{\\'$oid\\':\\'64aa\\'}'}";
  private static final String MONGO =
      "'connector':'mongodb','db':'shop','collection':'items','ts_ms':1000,'ord':1";
  private static final String SCYLLA =
      "'connector':'scylla','db':'ks','table_name':'items','ts_us':5";

  private final Topic topic = new Topic(Formats.auto());

  @Test
  void mysqlOrdersASnapshotThenATransactionsEventsThenTheirRows() {
    String at = "'connector':'mysql','file':'b.000001','pos':4,";

    assertRising(
        event("c", at + "'snapshot':'true','row':0", ""),
        event("u", at + "'row':0", ""),
        event("u", at + "'row':5", ",'transaction':{'total_order':1}"),
        event("u", at + "'row':0", ",'transaction':{'total_order':2}"),
        event("u", at + "'row':1", ",'transaction':{'total_order':2}"));
  }

  @Test
  void snapshotRowsWithNoFileRankBelowEveryStreamedChange() {
    String flink = "'connector':'mysql','file':'','pos':0,'row':0,'ts_ms':0,'snapshot':'false'";

    assertRising(
        event("r", flink, ""),
        event("r", flink, ""),
        event("c", "'connector':'mysql','file':'b.000001','pos':4", ""));
    assertThat(topic.one(KEY, event("r", flink, "")).sourceTime()).isNull();
    assertThat(topic.refusal(KEY, event("u", flink, ""))).contains("source.file");
  }

  @Test
  void mysqlsMinimalImageIsPartialOrStopsThePipeline() {
    String update =
        "{'op':'u','before':{'id':1},'after':%s,'source':{'table':'items','file':'b.1','pos':4}}";

    assertThat(topic.one(KEY, update.formatted("{'n':2}")).isPartial()).isTrue();
    assertThatThrownBy(() -> topic.all(KEY, update.formatted("{'id':null,'n':2,'m':null}")))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("binlog_row_image=FULL");
  }

  @Test
  void yugabyteCellsSetClearOrLeaveAlone() {
    String id = "'id':{'value':1,'set':true}";
    String value =
        """
        {'schema':{'type':'struct','fields':[{'field':'after','type':'struct','fields':[{'field':'day','type':'struct',
        'fields':[{'field':'value','type':'int32','name':'io.debezium.time.Date'},{'field':'set','type':'boolean'}]}]}]},
        'payload':{'op':'%s','source':{'connector':'postgresql','table':'items','lsn':5},'after':{%s,
        'day':{'value':19782,'set':true},'cleared':{'value':null,'set':true},'alone':null}}}""";

    Change insert = topic.one("{" + id + "}", value.formatted("c", id));
    Change update = topic.one("{" + id + "}", value.formatted("u", id));

    assertThat(json(insert.after()))
        .isEqualTo("{'id':1,'day':'2024-02-29','cleared':null,'alone':null}");
    assertThat(insert.isPartial()).isFalse();
    assertThat(json(update.after())).isEqualTo("{'id':1,'day':'2024-02-29','cleared':null}");
    assertThat(update.isPartial()).isTrue();
    assertThat(update.key().id()).isEqualTo("1");
    assertThat(update.version()).isGreaterThan(insert.version());
  }

  @Test
  void sqlServerOrdersASnapshotThenChangesThenSerialNumbers() {
    String at = "'commit_lsn':'ffffff27:00000758:0005',";

    assertRising(
        event("r", at + "'change_lsn':null,'event_serial_no':null", ""),
        event("d", at + "'change_lsn':'00000027:00000758:0009','event_serial_no':1", ""),
        event("c", at + "'change_lsn':'00000027:00000758:0009','event_serial_no':2", ""),
        event("u", at + "'change_lsn':'00000027:00000758:000A','event_serial_no':1", ""));
  }

  @Test
  void oracleOrdersByCommitAndFallsBackOnArrival() {
    assertRising(
        event("r", "'scn':'100','commit_scn':null", ""),
        event("u", "'scn':'90','commit_scn':'101','txSeq':1", ""),
        event("u", "'scn':'90','commit_scn':'101','txSeq':2", ""),
        event("u", "'scn':'102'", ""),
        event("u", "'scn':'102'", ""));
  }

  @Test
  void anUnknownConnectorIsNotTakenForAnotherWithTheSameFields() {
    assertThat(topic.refusal(KEY, event("u", "'connector':'cassandra','file':'c.1','pos':4", "")))
        .contains("no version", "[table, connector, file, pos]", "from the offset");
  }

  @Test
  void mongoValuesAreTheSameInEachModeOfExtendedJson() {
    String strict =
        "{'_id':{'$oid':'64aa'},'n':{'$numberLong':'9007199254740993'},'d':[{'$numberDecimal':'1.10'}],'at':{'$date':1500},'b':{'$binary':'AP8=','$type':'00'}}";
    String relaxed =
        "{'_id':{'$oid':'64aa'},'n':9007199254740993,'d':[1.10],'at':{'$date':'1970-01-01T00:00:01.5Z'},'b':{'$binary':{'base64':'AP8=','subType':'00'}}}";

    for (String document : List.of(strict, relaxed)) {
      Change change =
          topic.one(null, "{'op':'c','after':%s,'source':{%s}}".formatted(quoted(document), MONGO));

      assertThat(json(change.after()))
          .isEqualTo(
              "{'_id':'64aa','n':9007199254740993,'d':[1.10],'at':'1970-01-01T00:00:01.500Z','b':'AP8='}");
      assertThat(json(change.key().columns())).isEqualTo("{'_id':'64aa'}");
    }
  }

  @Test
  void aMongoUpdateWithNoDocumentIsPartialUnlessItReachesInsideAField() {
    String update =
        "{'op':'u','after':null,'updateDescription':{'updatedFields':%s,'removedFields':['b']},'source':{"
            + MONGO
            + "}}";

    Change change = topic.one(MONGO_KEY, update.formatted(quoted("{'a':1}")));

    assertThat(change.isPartial()).isTrue();
    assertThat(json(change.after())).isEqualTo("{'a':1,'b':null}");
    assertThat(topic.refusal(MONGO_KEY, update.formatted(quoted("{'a.0':1}"))))
        .contains("capture.mode");
  }

  @Test
  void aMongoTransactionsWritesGoByArrivalAndALoneNullHasTheSameKey() {
    String write = "{'op':'u','after':'{}','source':{" + MONGO + ",'txnNumber':1}}";
    Change first = topic.one(MONGO_KEY, write);

    assertThat(topic.one(MONGO_KEY, write).version()).isGreaterThan(first.version());
    topic.restart();
    assertThat(topic.one(MONGO_KEY, null).key()).isEqualTo(first.key());
  }

  @Test
  void scyllaCellsSetClearOrLeaveAlone() {
    Change update = scylla("u", "{'id':1,'set':{'value':7},'cleared':{'value':null},'alone':null}");

    assertThat(update.isPartial()).isTrue();
    assertThat(json(update.after())).isEqualTo("{'id':1,'set':7,'cleared':null}");
    topic.restart();
    assertThat(json(scylla("u", "{'id':1,'alone':null}").after())).isEqualTo("{'id':1}");
    assertThat(scylla("c", "{'id':1,'set':{'value':7},'alone':null}").completeness())
        .isEqualTo(Completeness.PARTIAL_OR_NEW);
    assertThat(update.completeness()).isEqualTo(Completeness.PARTIAL);
  }

  @Test
  void scyllasAdvancedFormatHasWholeRowsOfPlainValues() {
    Change update = scylla("u", "{'id':1,'n':7,'udt':{'value':1},'note':null}");

    assertThat(update.isPartial()).isFalse();
    assertThat(json(update.after())).isEqualTo("{'id':1,'n':7,'udt':{'value':1},'note':null}");
  }

  @Test
  void scyllasAdvancedFormatWithNoImagesNamesTheSetting() {
    assertThat(topic.refusal(KEY, "{'op':'u','after':null,'source':{" + SCYLLA + "}}"))
        .contains("cdc.include.after");
  }

  @Test
  void aScyllaCellHasTheTypeOfItsValue() {
    String value =
        """
        {'schema':{'type':'struct','fields':[{'field':'after','type':'struct','fields':[{'field':'day','type':'struct',
        'name':'c.ks.items.day.Cell','fields':[{'field':'value','type':'int32','name':'org.apache.kafka.connect.data.Date'}]}]}]},
        'payload':{'op':'c','after':{'id':1,'day':{'value':19782}},'source':{%s}}}""";

    assertThat(topic.one(KEY, value.formatted(SCYLLA)).row().get("day"))
        .isEqualTo(LocalDate.of(2024, 2, 29));
  }

  private Change scylla(String op, String after) {
    return topic.one(KEY, "{'op':'%s','after':%s,'source':{%s}}".formatted(op, after, SCYLLA));
  }

  private void assertRising(String... values) {
    assertThat(Stream.of(values).map(value -> topic.one(KEY, value).version()).toList())
        .isSorted()
        .doesNotHaveDuplicates();
  }

  private static String event(String op, String source, String more) {
    return "{'op':'%s','after':{'id':1},'source':{'table':'items',%s}%s}"
        .formatted(op, source, more);
  }

  private static String quoted(String json) {
    return "'" + json.replace("'", "\\'") + "'";
  }
}
