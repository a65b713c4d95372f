package io.cdcsink.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cdcsink.check.Finding;
import io.cdcsink.deadletter.Backlog;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.deadletter.DeadLetterQueue;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.json.StoredJson;
import io.cdcsink.kafka.internal.client.KafkaFailures;
import io.cdcsink.kafka.internal.client.KafkaSettings;
import io.cdcsink.kafka.internal.deadletter.DeadLetterTopic;
import io.cdcsink.kafka.internal.deadletter.TopicBacklog;
import io.cdcsink.source.SourceRecord;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Sends dead letters to a Kafka topic, each as the JSON of {@link DeadLetter#toJson()}. A missing
 * topic is created, with no retention limit and room for the largest records. An existing one is
 * freed of the limits that it has from its broker. Thread-safe; for one run at a time.
 */
public final class KafkaDeadLetters implements DeadLetterQueue {
  // A letter is larger than its record, which may itself have been as large as Kafka allowed.
  private static final int MAX_LETTER_BYTES = 4 * SourceRecord.MAX_BYTES;

  private final String servers;
  private final String topic;
  private final Map<String, Object> properties;
  private volatile @Nullable KafkaProducer<byte[], byte[]> producer;

  private KafkaDeadLetters(String servers, String topic, Map<String, ?> properties) {
    this.servers = KafkaSettings.checkServers(servers);
    this.topic = topic;
    this.properties = new HashMap<>(properties);
    this.properties.put(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG, servers);
  }

  /** Does no I/O. */
  public static KafkaDeadLetters of(String bootstrapServers, String topic) {
    return of(bootstrapServers, topic, Map.of());
  }

  /** With producer properties, such as those of SASL and TLS. */
  public static KafkaDeadLetters of(
      String bootstrapServers, String topic, Map<String, ?> properties) {
    return new KafkaDeadLetters(bootstrapServers, topic, properties);
  }

  @Override
  public Flux<Finding> check() {
    return blocking(() -> withTopic(DeadLetterTopic::check))
        .onErrorMap(error -> KafkaFailures.atStart(error, servers))
        .thenMany(Flux.empty());
  }

  @Override
  public Mono<Void> open() {
    return blocking(
            () -> {
              withTopic(DeadLetterTopic::prepare);
              producer =
                  new KafkaProducer<>(
                      producerProperties(), new ByteArraySerializer(), new ByteArraySerializer());
            })
        .onErrorMap(error -> KafkaFailures.atStart(error, servers));
  }

  private Map<String, Object> producerProperties() {
    Map<String, Object> all = new HashMap<>();
    all.put(ProducerConfig.COMPRESSION_TYPE_CONFIG, "gzip");
    all.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, MAX_LETTER_BYTES);
    all.put(ProducerConfig.BUFFER_MEMORY_CONFIG, MAX_LETTER_BYTES);
    all.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, 10_000);
    all.put(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, 10_000);
    all.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, 30_000);
    all.putAll(properties);
    all.put(ProducerConfig.ACKS_CONFIG, "all");
    return all;
  }

  private void withTopic(Consumer<DeadLetterTopic> work) {
    Admin admin = Admin.create(KafkaSettings.adminProperties(properties));
    try {
      work.accept(new DeadLetterTopic(admin, topic));
    } finally {
      admin.close(Duration.ZERO);
    }
  }

  @Override
  public Mono<Void> send(List<DeadLetter> letters) {
    return send(
        Flux.fromIterable(letters)
            .flatMap(letter -> send(letter.pipeline(), letter.toJson()), letters.size() + 1));
  }

  private Mono<Void> send(Flux<RecordMetadata> sends) {
    // The producer blocks while it has no metadata or no room.
    return sends.subscribeOn(Schedulers.boundedElastic()).then().onErrorMap(this::classify);
  }

  @Override
  public Backlog backlog() {
    var settings =
        new KafkaSettings(
            KafkaSettings.adminProperties(properties),
            List.of(topic),
            null,
            KafkaSettings.BEGINNING,
            null,
            KafkaSettings.CONNECT_TIMEOUT);
    return new TopicBacklog(settings, this::sendAgain);
  }

  /** Sends stored letters with a producer of their own, and blocks. */
  private void sendAgain(Iterable<String> letters) {
    var own = new KafkaDeadLetters(servers, topic, properties);
    try {
      own.open().block();
      for (List<String> some : Flux.fromIterable(letters).buffer(20).toIterable(1)) {
        own.send(Flux.fromIterable(some).flatMap(letter -> own.send("", letter))).block();
      }
    } finally {
      own.close().block();
    }
  }

  private Mono<RecordMetadata> send(String key, String letter) {
    var record = new ProducerRecord<>(topic, key.getBytes(UTF_8), letter.getBytes(UTF_8));
    record
        .headers()
        .add(DeadLetter.HEADER, String.valueOf(StoredJson.DEAD_LETTER_FORMAT).getBytes(UTF_8));
    return Mono.create(
        reply -> {
          var unused =
              requireNonNull(producer)
                  .send(
                      record,
                      (metadata, error) -> {
                        if (error == null) {
                          reply.success(metadata);
                        } else {
                          reply.error(error);
                        }
                      });
        });
  }

  private CdcException classify(Throwable error) {
    return error instanceof RecordTooLargeException
        ? new SetupException(
            "A dead letter is too large for topic %s. Raise its max.message.bytes, or send dead letters to a file."
                .formatted(topic),
            error)
        : KafkaFailures.of(error, servers);
  }

  @Override
  public Mono<Void> close() {
    return blocking(
        () -> {
          KafkaProducer<byte[], byte[]> open = producer;
          producer = null;
          if (open != null) {
            open.close(Duration.ofSeconds(1));
          }
        });
  }

  private static Mono<Void> blocking(Runnable work) {
    return Mono.<Void>fromRunnable(work).subscribeOn(Schedulers.boundedElastic());
  }

  @Override
  public String toString() {
    return "the topic " + topic;
  }
}
