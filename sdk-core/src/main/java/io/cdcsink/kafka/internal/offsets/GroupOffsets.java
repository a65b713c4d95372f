package io.cdcsink.kafka.internal.offsets;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.kafka.internal.client.KafkaSettings;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Checkpoints as a consumer group keeps them: an offset, and the rest in its metadata. */
public final class GroupOffsets {
  private GroupOffsets() {}

  public static OffsetAndMetadata of(Checkpoint checkpoint) {
    return new OffsetAndMetadata(checkpoint.position().offset(), OffsetMetadata.of(checkpoint));
  }

  public static @Nullable Checkpoint read(
      KafkaSettings settings, TopicPartition partition, @Nullable OffsetAndMetadata committed) {
    if (committed == null) {
      return null;
    }
    var position = Position.at(committed.offset());
    if (!committed.metadata().startsWith("{\"format\":")) {
      return Checkpoint.at(position); // another consumer's, or reset with Kafka's own tools
    }
    Checkpoint stored =
        OffsetMetadata.parse(
            committed.metadata(), "of " + partition + " in group " + settings.groupId());
    // A tool that moves an offset and keeps its metadata leaves the state of another position.
    return stored.position().equals(position) ? stored : Checkpoint.at(position);
  }
}
