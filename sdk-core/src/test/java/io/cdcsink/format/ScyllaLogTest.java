package io.cdcsink.format;

import static io.cdcsink.format.Topic.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class ScyllaLogTest {
  private static final String KEY = "{'pk':1,'ck':2}";

  private final Topic topic = new Topic("ks.items_scylla_cdc_log", Formats.auto());

  @Test
  void aDeltaSetsClearsOrLeavesAlone() {
    Change change = topic.one(KEY, row(1, 0, "'a':7,'cdc$deleted_b':true,'cdc$ttl':60"));

    assertThat(change.table()).hasToString("ks.items");
    assertThat(change.isPartial()).isTrue();
    assertThat(json(change.after())).isEqualTo("{'pk':1,'ck':2,'a':7,'b':null}");
    assertThat(change.sourceTime()).isEqualTo(Instant.parse("2020-09-13T12:26:40.000001Z"));
    assertThat(change.metadata().get("cdc$ttl")).isEqualTo(60L);
  }

  @Test
  void aDeltaThatLeavesNullsOutIsPartial() {
    assertThat(
            topic
                .one(
                    KEY,
                    "{'cdc$time':'5fe9400a-f5bc-11ea-8000-000000000001','cdc$operation':1,'pk':1,'a':7}")
                .isPartial())
        .isTrue();
  }

  @Test
  void aPreImageIsTheOldRowAndAPostImageIsWholeAndWins() {
    assertThat(topic.all(KEY, row(0, 0, "'a':6"))).isEmpty();
    Change delta = topic.one(KEY, row(1, 1, "'a':7"));
    Change post = topic.one(KEY, row(9, 2, "'a':7,'b':8"));

    assertThat(json(delta.before())).isEqualTo("{'pk':1,'ck':2,'a':6}");
    assertThat(post.isPartial()).isFalse();
    assertThat(json(post.after())).isEqualTo("{'pk':1,'ck':2,'a':7,'b':8,'tags':null}");
    assertThat(post.version()).isGreaterThan(delta.version());
    assertThat(topic.one(KEY, row(1, 3, "'ck':3,'a':7")).before()).isNull();
  }

  @Test
  void whatCannotBeAppliedByKeyIsRefusedByName() {
    assertThat(topic.refusal(KEY, row(4, 0, "'ck':null"))).contains("partition delete");
    assertThat(topic.refusal(KEY, "{'cdc$operation':4,'pk':1}")).contains("partition delete");
    assertThat(topic.refusal(KEY, row(6, 0, "'ck':5"))).contains("range delete");
  }

  @Test
  void aPartitionOfOneRowCanBeDeleted() {
    assertThat(topic.one(KEY, row(4, 0, "'ck':2")).operation()).isEqualTo(Operation.DELETE);
  }

  @Test
  void aChangeToSomeElementsIsRefusedUnlessAPostImageFollows() {
    String added = "'tags':['x'],'cdc$end_of_batch':";
    assertThat(topic.one(KEY, row(1, 0, "'tags':['x'],'cdc$deleted_tags':true")).row().get("tags"))
        .isEqualTo(List.of("x"));
    assertThat(topic.refusal(KEY, row(1, 0, added + "null")))
        .contains("collection tags", "post-images");

    topic.one(KEY, row(9, 1, "'tags':['x']"));
    topic.restart();

    assertThat(topic.all(KEY, row(1, 0, added + "null"))).isEmpty();
    assertThat(topic.refusal(KEY, row(1, 0, added + "true"))).contains("collection tags");
  }

  /** Every column of the log table; those given last win. */
  private static String row(int operation, int sequence, String given) {
    return """
        {'cdc$time':'5fe9400a-f5bc-11ea-8000-000000000001','cdc$batch_seq_no':%d,'cdc$operation':%d,'pk':1,'ck':2,
         'a':null,'cdc$deleted_a':null,'b':null,'cdc$deleted_b':null,
         'tags':null,'cdc$deleted_tags':null,'cdc$deleted_elements_tags':null,%s}"""
        .formatted(sequence, operation, given);
  }
}
