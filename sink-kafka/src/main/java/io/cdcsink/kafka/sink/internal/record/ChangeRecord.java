package io.cdcsink.kafka.sink.internal.record;

import io.cdcsink.change.Change;
import org.apache.kafka.clients.producer.ProducerRecord;

/** A record whose value is this change's envelope. */
public final class ChangeRecord extends ProducerRecord<byte[], byte[]> {
  private final Change change;

  ChangeRecord(String topic, int partition, byte[] key, Change change, byte[] envelope) {
    super(topic, partition, key, envelope);
    this.change = change;
  }

  public Change change() {
    return change;
  }
}
