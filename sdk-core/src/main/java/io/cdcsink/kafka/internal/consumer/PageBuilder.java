package io.cdcsink.kafka.internal.consumer;

import io.cdcsink.change.Header;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.internal.decode.record.SharedSchemaRecord;
import io.cdcsink.source.Origin;
import io.cdcsink.source.Page;
import io.cdcsink.source.SourceRecord;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Turns one partition's polled records into a page. A record shares its schema, headers and origin
 * with the record before it where they are equal. The rest is copied, since a slice would keep a
 * whole fetch in memory for as long as the record waits.
 */
final class PageBuilder {
  private final AssignedPartition assigned;
  private final List<SourceRecord> records = new ArrayList<>();
  private List<Header> headers = List.of();
  private Origin origin;
  private long next;

  PageBuilder(AssignedPartition assigned) {
    this.assigned = assigned;
    origin = Origin.of(assigned.log, 0);
    next = assigned.position;
  }

  /** Returns how many bytes the record adds to the page. */
  int add(ConsumerRecord<byte[], ?> polled) {
    shareHeaders(polled.headers().toArray());
    if (polled.timestamp() != origin.writtenAt()) {
      origin = Origin.of(assigned.log, polled.timestamp());
    }
    next = polled.offset() + 1;
    Object value = polled.value();
    SourceRecord previous = records.isEmpty() ? null : records.get(records.size() - 1);
    if (previous instanceof SharedSchemaRecord shared && value != null) {
      ByteBuffer bytes =
          value instanceof byte[] array ? ByteBuffer.wrap(array) : (ByteBuffer) value;
      SharedSchemaRecord record = shared.next(toRecord(polled, null), bytes);
      if (record != null) {
        records.add(record);
        return record.size() - record.sharedBytes();
      }
    }
    byte[] whole = value instanceof ByteBuffer slice ? Utils.toArray(slice) : (byte[]) value;
    SourceRecord record = SharedSchemaRecord.after(null, toRecord(polled, whole));
    records.add(record);
    return record.size();
  }

  private SourceRecord toRecord(ConsumerRecord<byte[], ?> polled, byte @Nullable [] value) {
    return new SourceRecord(polled.topic(), polled.offset(), polled.key(), value, headers, origin);
  }

  /** Debezium puts the same few headers on every record. */
  private void shareHeaders(org.apache.kafka.common.header.Header[] polled) {
    boolean same = polled.length == headers.size();
    for (int i = 0; same && i < polled.length; i++) {
      Header known = headers.get(i);
      same =
          known.name().equals(polled[i].key()) && Arrays.equals(known.value(), polled[i].value());
    }
    if (!same) {
      Header[] copies = new Header[polled.length];
      Arrays.setAll(copies, i -> new Header(polled[i].key(), polled[i].value()));
      headers = List.of(copies);
    }
  }

  /** Moves the page's end past offsets that gave no record. */
  void skipTo(long offset) {
    next = Math.max(next, offset);
  }

  /** The offset after the page. */
  long next() {
    return next;
  }

  Page build() {
    return new Page(assigned.name, records, Position.at(next));
  }
}
