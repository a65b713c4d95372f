package io.cdcsink.internal.decode.record;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.json.Damage;
import io.cdcsink.source.SourceRecord;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class SharedSchemaRecordTest {
  private static final List<String> SAMPLES =
      List.of(
          envelope("{\"field\":\"at\",\"type\":\"int32\",\"name\":\"io.debezium.time.Date\"}"),
          envelope("{\"field\":\"at\",\"type\":\"int32\"}"),
          // It is cut inside this schema.
          envelope(
              "{\"field\":\"at\",\"type\":\"int32\",\"parameters\":{\"a\":\"\",\"payload\":\"\"}}"));

  @Test
  void itIsTheSameRecordWhereverItIsCut() {
    var random = new Random(1);
    var reader = new ConnectJson();
    SourceRecord previous = null;
    int shared = 0;
    for (int i = 0; i < 5_000; i++) {
      byte[] sample = SAMPLES.get(i / 10 % SAMPLES.size()).getBytes(UTF_8);
      byte[] value = random.nextInt(3) == 0 ? Damage.bytes(sample, random) : sample;
      var whole = new SourceRecord("orders", i, null, value, List.of());

      previous = SharedSchemaRecord.after(previous, whole);

      assertThat(previous.value()).isEqualTo(value);
      assertThat(previous.atOffset(0).value()).isEqualTo(value);
      assertThat(previous.size()).isEqualTo(whole.size());
      if (previous instanceof SharedSchemaRecord record) {
        shared++;
        assertThat(describe(() -> reader.read(record)))
            .isEqualTo(describe(() -> new ConnectJson().read(value)));
      }
    }
    assertThat(shared).isGreaterThan(4_000);
  }

  private static String envelope(String field) {
    return "{\"schema\":{\"type\":\"struct\",\"fields\":[" + field + "]},\"payload\":{\"at\":5}}";
  }

  private static String describe(Supplier<ConnectJson.Payload> read) {
    try {
      ConnectJson.Payload payload = read.get();
      return payload.json().text() + payload.schemaOf("", JsonRow.CONNECT_UNTYPED).types();
    } catch (BadChangeException e) {
      return e.getMessage();
    }
  }
}
