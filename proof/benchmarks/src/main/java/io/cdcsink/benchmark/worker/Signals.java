package io.cdcsink.benchmark.worker;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

/**
 * An interceptor in every side's Kafka consumer, which prints when the first records arrive and how
 * many are committed. So all sides are timed alike, with no help from their own code.
 */
public final class Signals implements ConsumerInterceptor<Object, Object> {
  public static final String READING = "@reading ";
  public static final String COMMITTED = "@committed ";
  public static final String ENDED = "@ended ";

  /** With the deserializer that cdcsink uses when it has no interceptor. */
  public static final Map<String, String> OUR_PROPERTIES =
      Map.of(
          "interceptor.classes",
          Signals.class.getName(),
          "value.deserializer",
          ByteBufferDeserializer.class.getName());

  // Shared, since each task of a Connect sink has a consumer of its own.
  private static final Map<String, Map<TopicPartition, Long>> OFFSETS = new ConcurrentHashMap<>();

  private static volatile boolean launched;

  private String group = "";
  private boolean reading;

  /** Runs when this class is a Java agent, which is how the class joins a launcher's class path. */
  public static void premain(String arguments) {
    launched = true;
  }

  @Override
  public void configure(Map<String, ?> settings) {
    group = String.valueOf(settings.get("group.id"));
  }

  @Override
  public ConsumerRecords<Object, Object> onConsume(ConsumerRecords<Object, Object> records) {
    if (!reading && !records.isEmpty()) {
      reading = true;
      System.out.println(READING + group);
    }
    return records;
  }

  @Override
  public void onCommit(Map<TopicPartition, OffsetAndMetadata> committed) {
    Map<TopicPartition, Long> offsets =
        OFFSETS.computeIfAbsent(group, first -> new ConcurrentHashMap<>());
    committed.forEach((partition, next) -> offsets.merge(partition, next.offset(), Math::max));
    System.out.println(COMMITTED + group + " " + offsets.values().stream().mapToLong(n -> n).sum());
  }

  /** Keeps a launched process from exiting, so that its CPU can be read after the last commit. */
  @Override
  public void close() {
    if (launched && OFFSETS.containsKey(group)) {
      try {
        System.in.transferTo(OutputStream.nullOutputStream());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
