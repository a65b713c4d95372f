package io.cdcsink.format;

import static io.cdcsink.format.Topic.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlainAndGeodeTest {
  private final Topic topic = new Topic(Formats.auto());

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'2026-03-02T08:15:00Z'",
        "'2026-03-02t08:15:00.000z'",
        "'2026-03-02T08:15Z'",
        "'2026-03-02T10:15:00+02:00'",
        "'2026-03-02T02:45:00-0530'",
        "'2026-03-02 09:15:00+01'",
        "'2026-03-02T08:15:00'",
        "'20260302T081500Z'",
        "'2026-03-02T08:15:00,0Z'",
        "'2026-061T08:15:00Z'",
        "'2026-W10-1T08:15:00Z'",
        "'2026-03-02 08:15:00 UTC'",
        "'2026-03-02T09:15:00+01:00[Europe/Oslo]'",
        "1772439300",
        "1772439300.0",
        "1772439300000",
        "1772439300000000"
      })
  void everySpellingOfATimeGivesTheSameChange(String time) {
    Change clean = new Topic(Formats.auto()).one("7", plain("UPDATE", "'2026-03-02T08:15:00Z'"));

    Change change = topic.one("7", plain("Update", time));

    assertThat(change.sourceTime()).isEqualTo(Instant.parse("2026-03-02T08:15:00Z"));
    assertThat(change.version()).isEqualTo(clean.version());
    assertThat(change.id()).isEqualTo(clean.id());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'yesterday'",
        "'2026-02-30T00:00:00Z'",
        "'2026-03-02T25:00:00Z'",
        "'1969-12-31T23:59:59Z'",
        "-1"
      })
  void whatIsNoTimeIsRefused(String time) {
    assertThat(topic.refusal("7", plain("UPDATE", time))).startsWith("timestamp is not a time");
  }

  @Test
  void changesAtOneTimeGoByArrival() {
    Version delete = topic.one("7", plain("DELETE", "1772439300")).version();

    assertThat(topic.one("7", plain("INSERT", "1772439300")).version()).isGreaterThan(delete);
  }

  @Test
  void aGeodeNodeIsItsPropertiesAndLabels() {
    Change change =
        topic.one(null, geode("node", "{'labels':['Person'],'properties':{'city':'Oslo'}}"));

    assertThat(change.table()).isEqualTo(new Table("", "shop", "", "person"));
    assertThat(json(change.key().columns())).isEqualTo("{'entity_id':'person:7'}");
    assertThat(json(change.after())).isEqualTo("{'city':'Oslo','labels':['Person']}");
    assertThat(change.id()).contains("evt_7");
    assertThat(change.transactionId()).isEqualTo("tx_3");
  }

  @Test
  void aGeodeEdgeKeepsItsEndsAndASchemaEventIsNoChange() {
    assertThat(json(topic.one(null, geode("edge", "{'from':'a:1','properties':{'w':1}}")).after()))
        .isEqualTo("{'w':1,'from':'a:1'}");
    assertThat(topic.all(null, geode("schema", "null"))).isEmpty();
  }

  @Test
  void aGeodePropertyIsNotOverwrittenByTheLabels() {
    assertThat(topic.refusal(null, geode("node", "{'labels':[],'properties':{'labels':1}}")))
        .contains("a property named labels");
  }

  private static String plain(String operation, String time) {
    return "{'operation':'%s','table':'users','after':{'id':7},'timestamp':%s}"
        .formatted(operation, time);
  }

  private static String geode(String type, String after) {
    return "{'event_id':'evt_7','timestamp':'2026-03-02T08:15:00Z','graph':'shop','operation':'INSERT','entity_type':'%s','entity_id':'person:7','after':%s,'transaction_id':'tx_3'}"
        .formatted(type, after);
  }
}
