package io.cdcsink.kafka.internal.consumer;

import org.apache.kafka.common.TopicPartition;

/**
 * A partition that the engine has taken on. Its names are made once, and every page shares them.
 */
final class AssignedPartition {
  final TopicPartition partition;
  final String name;
  final String topicId;
  final String log;

  /** The next offset to hand to the engine. */
  long position;

  long committed;

  AssignedPartition(TopicPartition partition, String topicId, long start) {
    this.partition = partition;
    this.name = partition.toString();
    this.topicId = topicId;
    this.log = topicId + "-" + partition.partition();
    this.position = start;
    this.committed = start;
  }
}
