package io.cdcsink.pipeline;

import static io.cdcsink.pipeline.Streams.record;
import static io.cdcsink.pipeline.Streams.rows;
import static io.cdcsink.pipeline.Streams.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.failure.SetupException;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.TestChange;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeyChangesTest {
  private static final UnaryOperator<CdcPipeline.Builder> AS_IS = UnaryOperator.identity();

  @SuppressWarnings("UnnecessaryLambda") // it is passed around as a value
  private static final UnaryOperator<CdcPipeline.Builder> BY_ID = p -> p.key("items", "id");

  private static final String PG = "'source':{'table':'items','lsn':9}";

  static List<String> places() {
    return List.of(
        PG,
        "'source':{'table':'items','file':'b.000001','pos':9,'row':2}",
        "'source':{'table':'items','commit_lsn':'00000027:00000758:0005'}",
        "'source':{'table':'items','scn':'9','txSeq':1}",
        "'table':'items','version':9");
  }

  @ParameterizedTest
  @MethodSource("places")
  void theRowStaysWhenTheDeclaredPartOfItsKeyDoes(String place) {
    SourceRecord delete = delete("{'id':7,'at':1}", place);
    SourceRecord insert = insert("{'id':7,'at':2}", place);

    assertThat(rows(run(BY_ID, delete, insert))).containsExactly("{'id':7,'at':2}");
    assertThat(rows(run(BY_ID, insert, delete))).containsExactly("{'id':7,'at':2}");
  }

  @ParameterizedTest
  @MethodSource("places")
  void theInsertOutranksTheDeleteOfAKeyThatADestinationMayHoldEqual(String place) {
    for (List<String> keys : List.of(List.of("'User7'", "'user7'"), List.of("7", "7.0"))) {
      MemorySink sink =
          run(
              AS_IS,
              insert("{'id':" + keys.get(1) + "}", place),
              delete("{'id':" + keys.get(0) + "}", place));

      assertThat(sent(sink, Operation.INSERT).version())
          .isGreaterThan(sent(sink, Operation.DELETE).version());
    }
  }

  @Test
  void anInsertKeepsItsIdAndANullValueAfterItStillDeletes() {
    TestChange insert = TestChange.insert("items", "a").at(5);
    var nullValue =
        new SourceRecord("test.public.items", 0, insert.toRecord().key(), null, List.of());

    assertThat(sent(run(AS_IS, insert.toRecord()), Operation.INSERT).id())
        .isEqualTo(insert.toChange().id());
    assertThat(rows(run(AS_IS, insert.toRecord(), nullValue))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'op':'u','table':'items','version':%d",
        "'operation':'UPDATE','table':'items','timestamp':%d",
        "'op':'u','source':{'table':'items','file':'b.000001','pos':%d}"
      })
  void anUpdateThatMovesTheKeyLeavesOneRowWhicheverKeyItsRecordHas(String envelope) {
    SourceRecord first =
        record("{'id':1}", "{" + envelope.formatted(4) + ",'after':{'id':1,'n':5}}");
    String move = "{" + envelope.formatted(5) + ",'before':{'id':1,'n':5},'after':{'id':2,'n':5}}";

    for (String key : List.of("{'id':1}", "{'id':2}", "1", "2")) {
      for (var settings : List.of(AS_IS, BY_ID)) {
        assertThat(run(settings, first, record(key, move)).rows("items")).containsOnlyKeys("2");
      }
    }
  }

  @Test
  void aTextKeyOfSeveralColumnsMovesAndAColumnThatSpellsTheKeyByChanceDoesNot() {
    String update = "{'op':'u','table':'items','version':5,'before':%s,'after':%s}";

    MemorySink sink =
        run(
            AS_IS,
            record("A:1", "{'op':'c','table':'items','version':4,'after':{'sku':'A','w':1}}"),
            record("A:2", update.formatted("{'sku':'A','w':1}", "{'sku':'A','w':2}")),
            record("3", update.formatted("{'n':3,'no':3}", "{'n':4,'no':3}")));

    assertThat(sink.rows("items")).containsOnlyKeys("A:2", "3");
    assertThatThrownBy(
            () -> run(AS_IS, record("3", update.formatted("{'n':1,'no':3}", "{'n':1,'no':4}"))))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("Declare the key");
  }

  @Test
  void anOldKeyThatPostgresMadeUpDeletesNoRow() {
    SourceRecord update =
        record(
            "{'id':2}", "{'op':'u','before':{'id':0,'e':'a'},'after':{'id':2,'e':'b'}," + PG + "}");
    SourceRecord delete = record("{'id':2}", "{'op':'d','before':{'id':2,'e':''}," + PG + "}");

    assertThat(Pipelines.sent(run(AS_IS, update))).hasSize(1);
    assertThatThrownBy(() -> run(pipeline -> pipeline.key("items", "e"), delete))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("REPLICA IDENTITY FULL");
  }

  private static Change sent(MemorySink sink, Operation operation) {
    return Pipelines.sent(sink).stream()
        .filter(change -> change.operation() == operation)
        .findFirst()
        .orElseThrow();
  }

  private static SourceRecord delete(String key, String place) {
    return record(key, "{'op':'d','before':%s,%s}".formatted(key, place));
  }

  private static SourceRecord insert(String key, String place) {
    return record(key, "{'op':'c','after':%s,%s}".formatted(key, place));
  }
}
