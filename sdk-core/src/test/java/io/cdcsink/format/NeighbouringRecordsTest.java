package io.cdcsink.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.change.Change;
import io.cdcsink.change.Header;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.source.SourceRecord;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Records with the same fields, whose values must still be told apart. */
class NeighbouringRecordsTest {
  private final Decoder decoder = Formats.auto().decoder("orders", null);

  @Test
  void aVersionChangesTheEnvelope() {
    decode(insert("shop", "null"));
    assertThat(decoder.formatName()).isEqualTo("debezium");

    decode(insert("shop", "7"));
    assertThat(decoder.formatName()).isEqualTo("versioned");
  }

  @Test
  void aRowIsFlattenedOnlyWithItsHeader() {
    assertThat(decode("{\"id\":1}", Header.of("__op", "c"))).hasSize(1);

    assertThatThrownBy(() -> decode("{\"id\":1}")).hasMessageContaining("fits no format");
  }

  @Test
  void aLoneNullHasNoTableOnATopicOfTwoDatabases() {
    decode(insert("shop", "null"));
    decode(insert("outlet", "null"));

    assertThatThrownBy(() -> decode(null))
        .isInstanceOf(BadChangeException.class)
        .hasMessageContaining("several tables");
  }

  private static String insert(String database, String version) {
    return """
        {"op":"c","after":{"id":1},"source":{"db":"%s","table":"orders","lsn":5},"version":%s}"""
        .formatted(database, version);
  }

  private List<Change> decode(@Nullable String value, Header... headers) {
    byte[] bytes = value == null ? null : value.getBytes(UTF_8);
    return decoder.decode(
        new SourceRecord("orders", 0, "{\"id\":1}".getBytes(UTF_8), bytes, List.of(headers)));
  }
}
