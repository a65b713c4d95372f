package io.cdcsink.format;

import static io.cdcsink.format.Topic.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.change.Change;
import io.cdcsink.change.Header;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FlattenedTest {
  private static final String KEY = "{'id':1}";

  private final Topic topic = new Topic(Formats.auto());

  @Test
  void theAddedFieldsLeaveTheRowAndTheUsersOwnStay() {
    Change change =
        topic.one(
            KEY,
            "{'id':1,'__v':2,'__op':'c','__deleted':'false','__lsn':5,'__table':'items','__source_ts_ms':1000}");

    assertThat(json(change.after())).isEqualTo("{'id':1,'__v':2}");
    assertThat(change.table()).isEqualTo(new Table("shop", "", "public", "items"));
    assertThat(change.sourceTime()).isEqualTo(Instant.ofEpochSecond(1));
    assertThat(change.metadata().get("lsn")).isEqualTo(5L);
  }

  @Test
  void withTheSequenceItHasTheVersionOfTheWholeEnvelope() {
    Change change =
        topic.one(
            KEY,
            "{'id':1,'__op':'u','__deleted':'false','__lsn':20,'__source_sequence':'[30,20]'}");

    assertThat(change.version()).isEqualTo(Version.of("pg", 30, 1, 30, 20));
  }

  @Test
  void theFieldsMayBeHeadersAndAnotherDatabases() {
    Change change =
        topic.one(
            KEY,
            "{'id':1,'__deleted':'true'}",
            Header.of("__file", "b.000002"),
            Header.of("__pos", "4"),
            Header.of("__total_order", "3"));

    assertThat(change.operation()).isEqualTo(Operation.DELETE);
    assertThat(change.version()).isEqualTo(Version.of("binlog", 2, 4, 1, 3, 0));
  }

  @Test
  void whereDeletesAreOnlyNullValuesTheOffsetOrders() {
    Version insert = topic.one(KEY, "{'id':1,'__op':'c','__lsn':50}").version();
    topic.one("{'id':2}", "{'id':2,'__op':'c','__lsn':40}");

    Version delete = topic.one(KEY, null).version();

    assertThat(delete)
        .isStrictlyBetween(insert, topic.one(KEY, "{'id':1,'__op':'c','__lsn':30}").version());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'id':1,'status':'END','event_count':2,'title':'Gala'}",
        "{'id':1,'ddl':'2026-01-01','source':{'via':'web'}}",
        "{'ts_ms':1,'ts_code':'A1'}"
      })
  void aRowThatResemblesBookkeepingIsStillARow(String row) {
    assertThat(json(new Topic(Formats.rows()).one(KEY, row).after())).isEqualTo(row);
  }

  @Test
  void aPlaceholderIsNeverStored() {
    Change change = topic.one(KEY, "{'id':1,'body':'__debezium_unavailable_value','__op':'u'}");

    assertThat(change.isPartial()).isTrue();
    assertThat(change.row().columns()).containsExactly("id");
  }

  @ParameterizedTest
  @CsvSource({
    "items,items",
    "cdc.items,cdc.items",
    "a.b.public.items,a.b.public.items",
    "items.jsonl.gz,items",
    "items.JSONL,items"
  })
  void bareRowsTakeTheirTableFromTheTopicAndANullDeletesEvenAtTheStart(String name, String table) {
    var rows = new Topic(name, Formats.rows());

    Change delete = rows.one(KEY, null);
    Change upsert = rows.one(KEY, "{'id':1,'op':'m','message':'hi','source':'web','ddl':null}");

    assertThat(delete.operation()).isEqualTo(Operation.DELETE);
    assertThat(upsert.table()).isEqualTo(delete.table()).hasToString(table);
    assertThat(upsert.table().name()).isEqualTo("items");
    assertThat(upsert.version()).isStrictlyBetween(delete.version(), rows.one(KEY, null).version());
  }
}
