package io.cdcsink.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OwnFormatTest {
  @Test
  void theExampleInTheDocsReadsItsLines() {
    Format csv =
        Format.of(
            record -> {
              String[] cells = new String(record.value(), UTF_8).split(",", -1);
              Operation operation = cells[1].equals("put") ? Operation.UPDATE : Operation.DELETE;
              return List.of(
                  Change.builder(
                          Table.named("prices"),
                          operation,
                          Version.of("seq", Long.parseLong(cells[0])))
                      .key(Key.of("sku", cells[2]))
                      .after(Row.of(Map.of("sku", cells[2], "cents", Long.parseLong(cells[3]))))
                      .build());
            });
    var topic = new Topic(csv);

    Change put = topic.one(null, "41,put,AB-1,550");
    Change delete = topic.one(null, "42,remove,AB-1,550");

    assertThat(put.after()).isEqualTo(Row.fromJson("{\"sku\":\"AB-1\",\"cents\":550}"));
    assertThat(delete.after()).isNull();
    assertThat(delete.key()).isEqualTo(put.key());
    assertThat(delete.version()).isGreaterThan(put.version());
  }
}
