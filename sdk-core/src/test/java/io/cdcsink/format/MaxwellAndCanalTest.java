package io.cdcsink.format;

import static io.cdcsink.format.Topic.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.change.Change;
import io.cdcsink.change.Completeness;
import io.cdcsink.change.Operation;
import io.cdcsink.failure.SetupException;
import io.cdcsink.source.SourceRecord;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MaxwellAndCanalTest {
  private static final String KEY = "{'id':1}";

  private final Topic topic = new Topic(Formats.auto());

  @ParameterizedTest
  @ValueSource(
      strings = {"{'database':'shop','table':'items','pk.id':1}", "['shop','items',[{'id':1}]]"})
  void maxwellsKeyNamesTheRowsColumnsInLowerCase(String key) {
    Change change =
        topic.one(key, maxwell("update", "'data':{'Id':1,'a':2,'b':3},'old':{'a':null}"));

    assertThat(json(change.key().columns())).isEqualTo("{'Id':1}");
    assertThat(json(change.before())).isEqualTo("{'Id':1,'a':null,'b':3}");
  }

  @Test
  void maxwellsRandomKeyForATableWithNoneIsNoKey() {
    assertThat(
            topic
                .one(
                    "{'database':'shop','table':'items','_uuid':'x'}",
                    maxwell("insert", "'data':{'a':1}"))
                .key()
                .isNone())
        .isTrue();
  }

  @Test
  void aChangedKeyIsADeleteAndAnInsert() {
    List<Change> changes =
        topic.all(
            null, maxwell("update", "'primary_key_columns':['id'],'data':{'id':2},'old':{'id':1}"));

    assertThat(changes)
        .map(change -> change.operation() + " " + change.key().id())
        .containsExactly("DELETE 1", "INSERT 2");
  }

  @Test
  void maxwellsCommitRowRanksLastAndBootstrapRowsFirst() {
    String at = "'data':{},'position':'bin.000001:4',";
    Change commit = topic.one(null, maxwell("update", at + "'commit':true"));
    Change earlier = topic.one(null, maxwell("update", at + "'xoffset':9"));
    Change bootstrap = topic.one(null, maxwell("bootstrap-insert", "'data':{}"));

    assertThat(earlier.version()).isStrictlyBetween(bootstrap.version(), commit.version());
    assertThat(bootstrap.sourceTime()).as("which would pass for a log that started over").isNull();
  }

  @Test
  void schemaChangesAreNoChanges() {
    assertThat(topic.all(null, maxwell("bootstrap-start", "'data':{}"))).isEmpty();
    assertThat(topic.all(null, "{'database':'shop','type':'database-create','sql':'x'}")).isEmpty();
    assertThat(topic.all(null, canal("ALTER", "'isDdl':true,'data':null"))).isEmpty();
  }

  @Test
  void canalsTruncateIsOne() {
    assertThat(topic.one(null, canal("TRUNCATE", "'isDdl':true,'data':null")).operation())
        .isEqualTo(Operation.TRUNCATE);
  }

  @Test
  void canalsStringsTakeTheirStatedTypes() {
    Change change =
        topic.one(
            null,
            canal(
                "INSERT",
                """
        'mysqlType':{'id':'BIGINT(20) UNSIGNED','z':'int(5) zerofill','p':'decimal(5,2)','s':'varchar(9)','j':'json','b':'blob','t':'datetime(3)','d':'date'},
        'data':[{'id':'18446744073709551615','z':'00042','p':'1.50','s':'007','j':'[1]','b':'\\u0000ÿ','t':'2024-02-29 13:14:15.5','d':'0000-00-00'}]"""));

    assertThat(json(change.after()))
        .isEqualTo(
            "{'id':18446744073709551615,'z':42,'p':1.50,'s':'007','j':[1],'b':'AP8=','t':'2024-02-29T13:14:15.5','d':'0000-00-00'}");
  }

  @Test
  void canalsRowsApplyInTheirOrder() {
    List<Change> changes =
        topic.all(
            null, canal("UPDATE", "'data':[{'id':'3'},{'id':'2'}],'old':[{'id':'2'},{'id':'1'}]"));

    assertThat(changes)
        .map(change -> change.operation() + " " + change.key().id())
        .containsExactly("DELETE 2", "INSERT 3", "DELETE 1", "INSERT 2");
    assertThat(changes.stream().map(Change::version).toList()).isSorted().doesNotHaveDuplicates();
  }

  @Test
  void maxwellsMinimalUpdatesArePartialEvenOneOfTheKeyAfterARestart() {
    topic.one(KEY, maxwell("insert", "'data':{'id':1,'a':1,'b':1}"));
    Change whole = topic.one(KEY, maxwell("update", "'data':{'id':1,'a':2,'b':1},'old':{'a':1}"));
    Change minimal = topic.one(KEY, maxwell("update", "'data':{'id':1,'b':2}"));
    topic.restart();
    List<Change> moved = topic.all(KEY, maxwell("update", "'data':{'id':2},'old':{'id':1}"));

    assertThat(whole.isPartial()).isFalse();
    assertThat(minimal.completeness()).isEqualTo(Completeness.PARTIAL);
    assertThat(moved.get(1).completeness()).isEqualTo(Completeness.PARTIAL);
  }

  @Test
  void anUpdateThatLeavesOutABlobKeepsItAndOneThatLeavesOutANullClearsIt() {
    topic.one(KEY, maxwell("insert", "'data':{'id':1,'a':1,'blob':'x'}"));
    Change update = topic.one(KEY, maxwell("update", "'data':{'id':1},'old':{'a':1}"));
    topic.one(null, canal("INSERT", "'data':[{'id':'1','a':'1','blob':'x'}]"));
    String noBlob = canal("UPDATE", "'data':[{'id':'1','a':'2'}],'old':[{'a':'1'}]");

    assertThat(update.isPartial()).isTrue();
    assertThat(json(update.after())).isEqualTo("{'id':1,'a':null}");
    assertThat(topic.one(null, noBlob).isPartial()).isTrue();
    topic.all(null, canal("ALTER", "'isDdl':true,'data':null"));
    assertThat(topic.one(null, noBlob).isPartial()).isFalse();
  }

  @Test
  void aChangeMadeWhileMaxwellBootstrapsOutranksTheRowThatItRead() {
    topic.all(null, maxwell("bootstrap-start", "'data':{}"));
    Change row =
        topic.one(KEY, maxwell("bootstrap-insert", "'data':{'id':1}").replace("00000,", "00009,"));

    assertThat(topic.one(KEY, maxwell("delete", "'data':{'id':1}")).version())
        .isGreaterThan(row.version());
  }

  @Test
  void canalsEnumsAndSetsAreTheirLabelsAndBitsANumber() {
    String record =
        """
        {"table":"t","type":"INSERT","es":1600000000000,"pkNames":["id"],"mysqlType":{
        "e":"enum('open','it''s, $1')","digit":"ENUM('0','1')","none":"enum('a')","s":"set('r','g','b')",
        "empty":"set('r')","label":"enum('a')","bits":"bit(8)","y":"year(4)"},"data":[
        {"id":"1","e":"2","digit":"1","none":"0","s":"5","empty":"0","label":"a","bits":"5","y":"2026"}]}""";

    Change change =
        Formats.canal().decoder("t", null).decode(SourceRecord.of("t", null, record)).get(0);

    assertThat(change.row().toMap().values())
        .containsExactly("1", "it's, $1", "0", "", "r,b", "", "a", 5L, 2026L);
  }

  @Test
  void anEnumWhoseLabelsAreNotSentStopsThePipeline() {
    assertThatThrownBy(
            () ->
                topic.all(
                    null, canal("INSERT", "'mysqlType':{'e':'enum'},'data':[{'id':'1','e':'2'}]")))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("content-compatible=true");
  }

  @Test
  void tidbsWatermarkIsNoChangeAndAKeyAloneCanOnlyDelete() {
    String keyOnly = "'data':[{'id':'1'}],'_tidb':{'onlyHandleKey':true}";

    assertThat(topic.all(null, canal("TIDB_WATERMARK", "'isDdl':false,'data':null"))).isEmpty();
    assertThat(topic.refusal(null, canal("UPDATE", keyOnly))).contains("only the row's key");
    assertThat(
            topic.refusal(
                null,
                canal("INSERT", "'data':[{'id':'1'}],'_tidb':{'claimCheckLocation':'s3://b/f'}")))
        .contains("only the row's key");
    assertThat(topic.one(null, canal("DELETE", keyOnly)).key().id()).isEqualTo("1");
  }

  private static String maxwell(String type, String rest) {
    return "{'database':'shop','table':'items','type':'%s','ts':1600000000,%s}"
        .formatted(type, rest);
  }

  private static String canal(String type, String rest) {
    return "{'database':'shop','table':'items','type':'%s','es':1600000000000,'pkNames':['id'],%s}"
        .formatted(type, rest);
  }
}
