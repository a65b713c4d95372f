package io.cdcsink.format;

import static io.cdcsink.format.Topic.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.change.Change;
import io.cdcsink.change.ColumnType;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.change.Schema;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresTest {
  private static final String KEY = "{'id':1}";
  private static final String DECIMAL =
      "'type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2'}";

  private final Topic topic = new Topic(Formats.auto());

  @Test
  void readsAWholeEnvelope() {
    Change change =
        topic.one(
            KEY,
            """
        {'before':{'id':1,'n':1},'after':{'id':1,'n':2},'op':'u','ts_ms':9000,
         'source':{'connector':'postgresql','name':'shop','db':'app','schema':'public','table':'items',
                   'ts_ms':1,'ts_us':1500,'txId':77,'lsn':20,'sequence':'[\\'30\\',\\'20\\']'}}""");

    assertThat(change.table()).isEqualTo(new Table("shop", "app", "public", "items"));
    assertThat(change.operation()).isEqualTo(Operation.UPDATE);
    assertThat(change.key().id()).isEqualTo("1");
    assertThat(change.version()).isEqualTo(Version.of("pg", 30, 1, 30, 20));
    assertThat(json(change.before())).isEqualTo("{'id':1,'n':1}");
    assertThat(json(change.after())).isEqualTo("{'id':1,'n':2}");
    assertThat(change.sourceTime()).isEqualTo(Instant.ofEpochSecond(0, 1_500_000));
    assertThat(change.transactionId()).isEqualTo("77");
    assertThat(change.metadata().columns()).containsExactly("op", "ts_ms", "source");
  }

  @ParameterizedTest
  @ValueSource(strings = {"c", "C", "Insert", " CREATE "})
  void readsATrimmedOneInAnyLetterCase(String op) {
    Change change = topic.one(KEY, trimmed(op, "{'id':1}"));

    assertThat(change.operation()).isEqualTo(Operation.INSERT);
    assertThat(change.table()).isEqualTo(Table.named("items"));
  }

  @Test
  void anInsertThatWaitedOnADeleteBeatsItDespiteItsLowerLsn() {
    Change delete = topic.one(KEY, event("d", 90L, 110, 1));

    assertThat(topic.one(KEY, event("c", 120L, 100, 2)).version()).isGreaterThan(delete.version());
  }

  @Test
  void aTransactionOpenAcrossASnapshotBeatsItAndAnEarlierOneDoesNot() {
    Version snapshot = topic.one(KEY, event("r", null, 100, 5)).version();
    topic.restart();

    assertThat(topic.one(KEY, event("u", null, 80, 6)).version()).isGreaterThan(snapshot);
    assertThat(topic.one(KEY, event("u", null, 80, 4)).version()).isLessThan(snapshot);
  }

  @Test
  void tablesThatShareATopicAreKeptApart() {
    List<String> sources =
        List.of(
            "'table':'a'",
            "'table':'a','schema':'s'",
            "'table':'a','schema':'s','db':'d'",
            "'table':'a','schema':'s','db':'d','name':'n'",
            "'table':'b'",
            "'table':'a'");

    assertThat(sources)
        .map(
            source ->
                topic.one(KEY, "{'op':'d','source':{'lsn':1," + source + "}}").table().toString())
        .containsExactly("a", "s.a", "d.s.a", "n.d.s.a", "b", "a");
  }

  @Test
  void aReplayHasTheSameId() {
    assertThat(topic.one(KEY, event("u", null, 80, 1)).id())
        .isEqualTo(topic.one(KEY, event("u", 95L, 80, 2)).id())
        .isNotEqualTo(topic.one(KEY, event("u", 95L, 81, 2)).id());
  }

  @Test
  void decodesByTheSchemaAndFollowsItsChanges() {
    for (int i = 0; i < 2; i++) {
      assertThat(json(typed(DECIMAL, "'AxY='"))).isEqualTo("{'c':7.90}");
    }
    assertThat(
            json(
                typed(
                    "'type':'int64','name':'io.debezium.time.MicroTimestamp'", "1466032355123897")))
        .isEqualTo("{'c':'2016-06-15T23:12:35.123897'}");
    assertThat(json(typed("'type':'string','default':'new'", "null"))).isEqualTo("{'c':null}");
  }

  @Test
  void base64ThatLooksLikeANumberIsStillBase64() {
    assertThat(json(typed(DECIMAL, "'1234'"))).isEqualTo("{'c':-26588.24}");
  }

  @Test
  void aDecimalThatTheSchemaCallsTextIsNeverBase64() {
    Schema declared = Schema.of(Map.of("c", ColumnType.parse("decimal(10,0)")));

    assertThat(json(typed("'type':'string'", "'1234'").withTypes(declared)))
        .isEqualTo("{'c':1234}");
  }

  @Test
  void withNoSchemaAValueStaysAsItCameUntilItsTypeIsDeclared() {
    Row row = topic.one(KEY, trimmed("c", "{'c':'AxY='}")).row();

    assertThat(json(row)).isEqualTo("{'c':'AxY='}");
    assertThat(json(row.withTypes(Schema.of(Map.of("c", ColumnType.parse("decimal(12,2)"))))))
        .isEqualTo("{'c':7.90}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'__debezium_unavailable_value'",
        "'X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ=='",
        "['__debezium_unavailable_value']",
        "['b68a35a7-17ad-35b3-af2a-ae46edb4545a']",
        "[95,95,100,101,98,101,122,105,117,109,95,117,110,97,118,97,105,108,97,98,108,101,95,118,97,108,117,101]"
      })
  void aPlaceholderIsLeftOutAndMakesTheChangePartial(String placeholder) {
    Change change = topic.one(KEY, trimmed("u", "{'id':1,'body':" + placeholder + ",'n':null}"));

    assertThat(change.isPartial()).isTrue();
    assertThat(json(change.after())).isEqualTo("{'id':1,'n':null}");
  }

  @Test
  void textThatOnlyHoldsThePlaceholderIsAValue() {
    assertThat(topic.one(KEY, trimmed("u", "{'c':'__debezium_unavailable_value!'}")).isPartial())
        .isFalse();
    assertThat(topic.one(KEY, trimmed("r", "{'c':'__debezium_unavailable_value'}")).isPartial())
        .isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'ts_ms':1}",
        "{'status':'END','id':'7:9','event_count':2}",
        "{'source':{},'ddl':'DROP TABLE t'}",
        "{'op':'m','source':{'lsn':1},'message':{'prefix':'p'}}"
      })
  void bookkeepingIsNoChange(String value) {
    assertThat(topic.all(null, value)).isEmpty();
  }

  @Test
  void saysWhatARecordLacks() {
    assertThat(topic.refusal(KEY, "{'op':'c','after':{},'source':{'table':'t'}}"))
        .contains("no version", "source.lsn");
    assertThat(topic.refusal(KEY, "{'op':'c','after':{},'source':{'lsn':1}}"))
        .contains("source.table");
    assertThat(topic.refusal(KEY, trimmed("u", "null"))).contains("no row after");
    assertThat(topic.refusal("{'id':", trimmed("u", "{}"))).contains("key", "not valid JSON");
  }

  private Row typed(String type, String value) {
    return topic
        .one(
            KEY,
            """
        {'schema':{'type':'struct','fields':[{'field':'after','type':'struct','fields':[{'field':'c',%s}]}]},\
        'payload':%s}"""
                .formatted(type, trimmed("c", "{'c':" + value + "}")))
        .row();
  }

  private static String trimmed(String op, String after) {
    return "{'op':'%s','after':%s,'source':{'table':'items','lsn':5}}".formatted(op, after);
  }

  private static String event(String op, Long lastCommitLsn, long lsn, long handledAt) {
    return "{'op':'%s','ts_ms':%d,'after':{'id':1},'source':{'table':'items','sequence':'[%s,%d]'}}"
        .formatted(op, handledAt, lastCommitLsn, lsn);
  }
}
