package io.cdcsink.postgres.source.internal.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cdcsink.source.SourceRecord;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row as a record.
 *
 * @param place the values that order it, as text
 * @param mark its id, or its time in microseconds
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record PolledRow(
    List<String> place, long mark, byte @Nullable [] key, byte @Nullable [] value) {
  public SourceRecord record(String table) {
    return new SourceRecord(table, 0, key, value, List.of());
  }

  /**
   * The row's record, with a version added to its envelope, which is a JSON object that has none.
   */
  public SourceRecord record(String table, long version) {
    byte[] envelope = requireNonNull(value);
    byte[] start = ("{\"version\":" + version + ",").getBytes(UTF_8);
    ByteBuffer whole = ByteBuffer.allocate(start.length + envelope.length - 1);
    whole.put(start).put(envelope, 1, envelope.length - 1);
    return new SourceRecord(table, 0, key, whole.array(), List.of());
  }
}
