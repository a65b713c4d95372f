package io.cdcsink.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.change.Change;
import io.cdcsink.change.Header;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VersionSourceTest {
  private static final String KEY = "{'id':1}";
  private static final String UNVERSIONED =
      "{'op':'u','after':{'id':1},'source':{'table':'items'}}";

  @ParameterizedTest
  @ValueSource(
      strings = {
        UNVERSIONED,
        "{'operation':'UPDATE','table':'items','after':{'id':1}}",
        "{'operation':'UPDATE','graph':'g','entity_id':'items:1','after':{}}",
        "{'database':'d','table':'items','type':'update','data':{'id':1}}",
        "{'isDdl':false,'table':'items','type':'UPDATE','data':[{'id':'1'}]}",
        "{'cdc$operation':2,'id':1}",
        "{'id':1,'__deleted':'false','__lsn':null}"
      })
  void theOffsetOrdersRecordsThatHaveNoVersion(String value) {
    var topic = new Topic(Formats.auto().versionFrom(VersionSource.offset()));

    new Topic(Formats.auto()).refusal(KEY, value);
    assertThat(topic.one(KEY, value).version()).isLessThan(topic.one(KEY, value).version());
  }

  @Test
  void aHeaderOrdersByNumberAndADeleteWinsATie() {
    var topic = new Topic(Formats.rows().versionFrom(VersionSource.header("v")));

    Version delete = topic.one(KEY, null, Header.of("v", "10")).version();

    assertThat(topic.one(KEY, "{'id':1}", Header.of("v", "10")).version())
        .isStrictlyBetween(topic.one(KEY, "{'id':1}", Header.of("v", "9")).version(), delete);
    assertThat(topic.one(KEY, "{'id':1}", Header.of("v", "11")).version()).isGreaterThan(delete);
    assertThat(topic.refusal(KEY, "{'id':1}")).contains("header v is missing");
  }

  @Test
  void aColumnHoldsANumberOrATime() {
    var topic = new Topic(Formats.debezium().versionFrom(VersionSource.column("v")));

    assertThat(topic.one(KEY, event("d", "{'v':7}")).version())
        .isStrictlyBetween(
            topic.one(KEY, event("u", "{'v':7}")).version(),
            topic.one(KEY, event("c", "{'v':8}")).version());
    assertThat(topic.one(KEY, event("u", "{'v':'2026-01-01T12:00:00+02:00'}")).version())
        .isLessThan(topic.one(KEY, event("u", "{'v':'2026-01-01 11:00:00'}")).version());
    assertThat(topic.refusal(KEY, event("u", "{'v':'secret'}")))
        .contains("column v is neither")
        .doesNotContain("secret");
  }

  @Test
  void aDeleteWithAMadeUpOldRowIsRefusedRatherThanLeftToLose() {
    var topic = new Topic(Formats.debezium().versionFrom(VersionSource.column("v")));

    assertThat(topic.refusal(KEY, event("d", "{'id':1,'name':'','note':null,'v':0}")))
        .contains("REPLICA IDENTITY FULL");
    assertThat(topic.one(KEY, event("d", "{'id':1,'name':'Ada','v':0}")).operation())
        .isEqualTo(Operation.DELETE);
  }

  @Test
  void itReachesFormatsByTopicAndFormatsOfOnesOwn() {
    Format own =
        Format.of(
            record ->
                List.of(
                    Change.builder(Table.named("t"), Operation.DELETE, Version.of("own", 1))
                        .build()));
    Format format =
        Formats.auto().except(Pattern.compile("own"), own).versionFrom(VersionSource.offset());

    assertThat(new Topic("own", format).one(KEY, "").version().scheme()).isEqualTo("offset");
    assertThat(new Topic("other", format).one(KEY, UNVERSIONED).version().scheme())
        .isEqualTo("offset");
  }

  private static String event(String op, String row) {
    return "{'op':'%s','%s':%s,'source':{'table':'items'}}"
        .formatted(op, op.equals("d") ? "before" : "after", row);
  }
}
