package io.cdcsink.crashtest.harness;

import static java.util.Objects.requireNonNull;

import io.cdcsink.testkit.server.KafkaServer;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The consumers' Kafka group, seen from outside. */
public final class Group implements AutoCloseable {
  /** The group's name, and its topic's. */
  public static final String NAME = "crash";

  public static final int PARTITIONS = 12;

  private final Admin admin;

  public Group(KafkaServer kafka) {
    kafka.createTopics(PARTITIONS, List.of(NAME));
    admin = kafka.admin();
  }

  /** The committed offsets by partition, 0 where there is none. Waits for a broker that is down. */
  public long[] committed() {
    long[] offsets = new long[PARTITIONS];
    ask(() -> admin.listConsumerGroupOffsets(NAME).partitionsToOffsetAndMetadata())
        .forEach((partition, committed) -> offsets[partition.partition()] = committed.offset());
    return offsets;
  }

  /** The client ids of the members that own partitions. */
  public Set<String> owners() {
    return members().stream()
        .filter(member -> !member.assignment().topicPartitions().isEmpty())
        .map(MemberDescription::clientId)
        .collect(Collectors.toSet());
  }

  public boolean has(String clientId) {
    return members().stream().anyMatch(member -> member.clientId().equals(clientId));
  }

  private Collection<MemberDescription> members() {
    return ask(() -> admin.describeConsumerGroups(List.of(NAME)).describedGroups().get(NAME))
        .members();
  }

  /** Kafka allows this only while no consumer runs. */
  public void deleteCheckpoints(Set<Integer> partitions) {
    Set<TopicPartition> doomed =
        partitions.stream().map(p -> new TopicPartition(NAME, p)).collect(Collectors.toSet());
    Waits.until("the group to empty", () -> members().isEmpty());
    ask(() -> admin.deleteConsumerGroupOffsets(NAME, doomed).all().thenApply(done -> true));
  }

  private static <T> T ask(Supplier<@Nullable KafkaFuture<T>> question) {
    var answer = new AtomicReference<T>();
    Waits.until(
        "Kafka to answer",
        () -> {
          try {
            answer.set(
                requireNonNull(question.get()).toCompletionStage().toCompletableFuture().join());
            return true;
          } catch (CompletionException restarting) {
            return false;
          }
        });
    return requireNonNull(answer.get());
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }
}
