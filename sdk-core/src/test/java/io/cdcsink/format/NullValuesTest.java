package io.cdcsink.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Version;
import io.cdcsink.failure.SetupException;
import org.junit.jupiter.api.Test;

class NullValuesTest {
  private final Topic topic = new Topic(Formats.auto());

  @Test
  void oneRightAfterItsKeysDeleteIsOnlyAMarkerEvenAcrossARestart() {
    topic.one("a", event("d", "items", 5));
    topic.restart();

    assertThat(topic.all("a", null)).isEmpty();
  }

  @Test
  void aloneItIsADeleteJustAboveTheRecordBeforeIt() {
    Change previous = topic.one("a", event("c", "items", 5));
    topic.restart();

    Change delete = topic.one("b", "{'schema':null,'payload':null}");

    assertThat(delete.operation()).isEqualTo(Operation.DELETE);
    assertThat(delete.key().id()).isEqualTo("b");
    assertThat(delete.table()).isEqualTo(previous.table());
    assertThat(delete.version()).isStrictlyBetween(previous.version(), Version.of("v", 6));
  }

  @Test
  void beforeAnyChangeOrWithNoKeyItIsSkipped() {
    assertThat(topic.all("a", null)).isEmpty();
    topic.one("a", event("c", "items", 5));
    assertThat(topic.all(null, null)).isEmpty();
  }

  @Test
  void aloneAmongSeveralTablesItIsRefused() {
    topic.one("a", event("c", "items", 5));
    topic.one("a", event("c", "orders", 6));
    topic.restart();

    assertThat(topic.refusal("b", null)).contains("several tables");
  }

  @Test
  void theStateSurvivesARoundTripAndHoldsNoKey() {
    topic.one("ada@example.com", event("d", "items", 5));
    String state = topic.state();
    topic.restart();

    assertThat(topic.state()).isEqualTo(state).doesNotContain("ada@");
  }

  @Test
  void aDamagedStateStopsThePipeline() {
    assertThatThrownBy(() -> Formats.auto().decoder("t", "{\"table\":[]}"))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("Reset the checkpoint");
  }

  private static String event(String op, String table, long version) {
    return "{'op':'%s','table':'%s','version':%d,'ts_ms':1,'after':{}}"
        .formatted(op, table, version);
  }
}
