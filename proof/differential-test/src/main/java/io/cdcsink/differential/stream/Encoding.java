package io.cdcsink.differential.stream;

import io.cdcsink.change.Header;
import io.cdcsink.format.Format;
import io.cdcsink.source.SourceRecord;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.storage.SimpleHeaderConverter;
import org.jspecify.annotations.Nullable;

/** Turns a connector's records into bytes, as Kafka Connect's converters do. */
interface Encoding extends AutoCloseable {

  byte[] bytes(String topic, Schema schema, Object value);

  /** What a user gives the pipeline to read them. */
  Format format();

  default SourceRecord encode(org.apache.kafka.connect.source.SourceRecord record) {
    String topic = record.topic();
    var converter = new SimpleHeaderConverter();
    List<Header> headers = new ArrayList<>();
    record
        .headers()
        .forEach(
            header ->
                headers.add(
                    new Header(
                        header.key(),
                        converter.fromConnectHeader(
                            topic, header.key(), header.schema(), header.value()))));
    return new SourceRecord(
        topic,
        0,
        bytesOrNull(topic, record.keySchema(), record.key()),
        bytesOrNull(topic, record.valueSchema(), record.value()),
        headers);
  }

  private byte @Nullable [] bytesOrNull(String topic, Schema schema, @Nullable Object value) {
    return value == null ? null : bytes(topic, schema, value);
  }

  @Override
  void close();
}
