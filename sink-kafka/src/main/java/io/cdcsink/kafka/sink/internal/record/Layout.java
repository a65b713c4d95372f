package io.cdcsink.kafka.sink.internal.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Change;
import io.cdcsink.change.Header;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Table;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.shared.FullNames;
import io.cdcsink.internal.shared.Published;
import io.cdcsink.internal.shared.Renames;
import io.cdcsink.kafka.sink.internal.client.Topics;
import io.cdcsink.sink.Naming;
import io.cdcsink.sink.Targets;
import java.util.Arrays;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * Which topic and key a change gets, and the record that holds it. Thread-safe.
 *
 * @param keysNameTables whether a table's topic is meant for several tables
 * @param headers the names of the source's headers that are passed on
 * @param nullDeletes whether a delete is a null value, which compaction removes in the end
 */
public record Layout(
    Naming target,
    Predicate<Table> keysNameTables,
    Renames renames,
    Set<String> headers,
    boolean nullDeletes) {
  private static final String TRUNCATE_KEY = "__cdcsink_truncate:";
  private static final byte[] TRUNCATE_KEY_BYTES = TRUNCATE_KEY.getBytes(UTF_8);

  public String topic(Change change) {
    return Topics.legal(Targets.name(target, change.table(), change.key()));
  }

  /** The key's text, which is the same however a source spells the key's columns. */
  public String key(Change change) {
    if (change.operation() == Operation.TRUNCATE) {
      return TRUNCATE_KEY + change.table();
    }
    String id = change.key().id();
    String key = keysNameTables.test(change.table()) ? change.table().name() + ":" + id : id;
    if (key.startsWith(TRUNCATE_KEY)) {
      throw new BadChangeException("its key begins with " + TRUNCATE_KEY + ", which is reserved");
    }
    return key;
  }

  public static boolean isTruncate(byte[] key) {
    int length = TRUNCATE_KEY_BYTES.length;
    return key.length >= length && Arrays.equals(key, 0, length, TRUNCATE_KEY_BYTES, 0, length);
  }

  public boolean isSameTable(Table table, Table other) {
    return table.equals(other)
        || renames.namesOf(table).stream().anyMatch(name -> FullNames.same(name, other));
  }

  public ProducerRecord<byte[], byte[]> record(
      String topic, int partition, byte[] key, Change change, byte[] envelope) {
    // Each partition learns of a truncate, but a consumer needs it only once.
    boolean isNull =
        change.operation() == Operation.TRUNCATE
            ? partition > 0
            : nullDeletes && change.operation() == Operation.DELETE;
    ProducerRecord<byte[], byte[]> record =
        isNull
            ? nullRecord(topic, partition, key, envelope)
            : new ChangeRecord(topic, partition, key, change, envelope);
    for (Header header : change.headers()) {
      if (headers.contains(header.name())) {
        record.headers().add(header.name(), header.value());
      }
    }
    return record;
  }

  /** A null value with its envelope in a header. An empty envelope only removes the key. */
  public static ProducerRecord<byte[], byte[]> nullRecord(
      String topic, int partition, byte[] key, byte[] envelope) {
    var record = new ProducerRecord<byte[], byte[]>(topic, partition, key, null);
    record.headers().add(Published.NAME, envelope);
    return record;
  }

  /** A record's envelope; empty if it has none. */
  public static byte[] envelope(byte @Nullable [] value, Headers headers) {
    if (value != null) {
      return value;
    }
    var header = headers.lastHeader(Published.NAME);
    return header == null || header.value() == null ? new byte[0] : header.value();
  }
}
