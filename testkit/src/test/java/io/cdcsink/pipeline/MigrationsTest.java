package io.cdcsink.pipeline;

import static io.cdcsink.pipeline.Pipelines.order;
import static io.cdcsink.testkit.TestChange.UNCHANGED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.RunningPipeline;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.status.Notice;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MigrationsTest {
  private static final String MOOD =
      "{'field':'mood','type':'string','name':'io.debezium.data.Enum','parameters':{'allowed':'%s'}}";

  /** A change whose schema has these fields after its id. */
  private static SourceRecord record(long version, String fields) {
    SourceRecord bare = TestChange.update("orders", 1).at(version).toRecord();
    String schema =
        "{'type':'struct','fields':[{'field':'after','type':'struct','fields':[{'field':'id','type':'int64'}%s]}]}"
            .formatted(fields == null ? "" : "," + fields)
            .replace('\'', '"');
    return SourceRecord.of(
        bare.topic(),
        new String(bare.key(), UTF_8),
        "{\"schema\":%s,\"payload\":%s}".formatted(schema, new String(bare.value(), UTF_8)));
  }

  private static List<String> noticesOf(MemorySource source) {
    RunningPipeline running = Pipelines.from(source).to(MemorySink.create()).start();
    running.completion().block();
    assertThat(running.notices()).allMatch(notice -> notice.table().endsWith("public.orders"));
    return running.notices().stream().map(Notice::message).toList();
  }

  private static List<String> noticesOf(SourceRecord... records) {
    return noticesOf(MemorySource.of(List.of(records)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          | {'field':'n','type':'int32','optional':true,'default':5} | Column n was added with a default.
          | {'field':'n','type':'int32','optional':false}            | Column n was added with a default.
          {'field':'n','type':'int32'} |                             | Column n was dropped or renamed.
          {'field':'n','type':'double'} | {'field':'n','type':'int32'} | Column n changed its type from double to int32.
          """)
  void aMigrationThatChangesOldRowsIsReportedOnce(String before, String after, String says) {
    assertThat(noticesOf(record(1, before), record(2, after), record(1, before), record(3, after)))
        .singleElement()
        .asString()
        .startsWith(says);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
                                       | {'field':'n','type':'int32','optional':true}
          {'field':'n','type':'int32'} | {'field':'n','type':'int64'}
          {'field':'n','type':'int32'} | {'field':'n','type':'int32','default':5}
          """)
  void oneThatLeavesOldRowsAloneIsNot(String before, String after) {
    assertThat(noticesOf(record(1, before), record(2, after))).isEmpty();
  }

  @Test
  void aRenamedLabelIsSeenAcrossARestartAndAnAddedOneIsHarmless() {
    var source =
        MemorySource.of(
            List.of(
                record(1, MOOD.formatted("sad,glad")), record(2, MOOD.formatted("sad,ok,glad"))));
    assertThat(noticesOf(source)).isEmpty();

    source.add(List.of(record(3, MOOD.formatted("sad,ok,happy"))));

    assertThat(noticesOf(source))
        .singleElement()
        .asString()
        .startsWith("Column mood had an enum label renamed")
        .doesNotContain("glad", "happy");
  }

  @Test
  void withoutSchemasOnlyNamesAreComparedAndALargeColumnLeftOutIsStillThere() {
    var source =
        MemorySource.of(
            order(1, 1).with("body", "large"),
            order(1, 2).with("body", UNCHANGED),
            order(1, 3).with("body", UNCHANGED).with("tier", 1));

    assertThat(noticesOf(source))
        .singleElement()
        .asString()
        .startsWith("Column tier was added, and may have a default. The log has no record");
  }
}
