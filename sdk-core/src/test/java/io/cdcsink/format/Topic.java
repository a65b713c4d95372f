package io.cdcsink.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.cdcsink.change.Change;
import io.cdcsink.change.Header;
import io.cdcsink.change.Row;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.source.SourceRecord;
import java.util.List;

/** One partition of a topic, decoded as it is written. Its JSON has ' in place of ". */
final class Topic {
  private final String name;
  private final Format format;
  private Decoder decoder;
  private long offset;

  Topic(Format format) {
    this("shop.public.items", format);
  }

  Topic(String name, Format format) {
    this.name = name;
    this.format = format;
    decoder = format.decoder(name, null);
  }

  static byte[] bytes(String json) {
    return json == null ? null : json.replace('\'', '"').getBytes(UTF_8);
  }

  static String json(Row row) {
    return row == null ? null : new String(row.toJson(), UTF_8).replace('"', '\'');
  }

  List<Change> all(String key, String value, Header... headers) {
    return decoder.decode(
        new SourceRecord(name, offset++, bytes(key), bytes(value), List.of(headers)));
  }

  Change one(String key, String value, Header... headers) {
    List<Change> changes = all(key, value, headers);
    assertThat(changes).hasSize(1);
    return changes.get(0);
  }

  String refusal(String key, String value) {
    var refusal = catchThrowableOfType(BadChangeException.class, () -> all(key, value));
    assertThat(refusal).as("the refusal").isNotNull();
    return refusal.getMessage();
  }

  String state() {
    return decoder.state();
  }

  /** Goes on with a new decoder, as after a restart from the checkpoint. */
  void restart() {
    decoder = format.decoder(name, decoder.state());
  }
}
