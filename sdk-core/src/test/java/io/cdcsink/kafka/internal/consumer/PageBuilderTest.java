package io.cdcsink.kafka.internal.consumer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.change.Header;
import io.cdcsink.source.SourceRecord;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PageBuilderTest {
  private static final String SCHEMA = "{\"schema\":{\"name\":\"a\"},\"payload\":";

  private final PageBuilder page =
      new PageBuilder(new AssignedPartition(new TopicPartition("t", 0), "id", 0));

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void everyValueIsKeptWholeAndASharedSchemaIsChargedOnce(boolean asSlices) {
    String other = SCHEMA.replace("\"a\"", "\"b\"");
    List<String> values =
        Arrays.asList(SCHEMA + "1}", SCHEMA + "22}", other + "3}", "{", other + "4}", null, "");

    List<Integer> charged =
        values.stream().map(value -> page.add(polled(value, asSlices))).toList();

    int whole = SCHEMA.length() + 2;
    assertThat(charged).containsExactly(whole, 3, whole, 1, whole, 0, 0);
    assertThat(page.build().records())
        .extracting(record -> record.value() == null ? null : new String(record.value(), UTF_8))
        .isEqualTo(values);
  }

  @Test
  void headersAreSharedOnlyWhileTheyAreEqual() {
    for (String value : Arrays.asList("1", "1", "2", null)) {
      ConsumerRecord<byte[], Object> record = polled("{}", true);
      record.headers().add("h", value == null ? null : value.getBytes(UTF_8));
      page.add(record);
    }
    page.add(polled("{}", true));

    List<SourceRecord> records = page.build().records();
    assertThat(records)
        .extracting(record -> Header.find(record.headers(), "h"))
        .containsExactly("1", "1", "2", null, null);
    assertThat(records.get(1).headers()).isSameAs(records.get(0).headers());
    assertThat(records.get(4).headers()).isEmpty();
  }

  /** A slice lies in the middle of its fetch. */
  private ConsumerRecord<byte[], Object> polled(String value, boolean asSlice) {
    Object bytes = null;
    if (value != null) {
      bytes =
          asSlice
              ? ByteBuffer.wrap(("<" + value + ">").getBytes(UTF_8), 1, value.length())
              : value.getBytes(UTF_8);
    }
    return new ConsumerRecord<>("t", 0, page.next(), null, bytes);
  }
}
