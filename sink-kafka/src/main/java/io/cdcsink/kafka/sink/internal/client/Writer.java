package io.cdcsink.kafka.sink.internal.client;

import static java.util.Objects.requireNonNull;

import io.cdcsink.failure.SetupException;
import io.cdcsink.kafka.internal.client.KafkaFailures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A producer, which is replaced after any failure. Its calls block. Not thread-safe. */
public final class Writer implements AutoCloseable {
  private final ClientSettings settings;
  private final @Nullable String transactionalId;
  private @Nullable KafkaProducer<byte[], byte[]> producer;

  private Writer(ClientSettings settings, @Nullable String transactionalId) {
    this.settings = settings;
    this.transactionalId = transactionalId;
  }

  /** For {@link #send}. */
  public static Writer plain(ClientSettings settings) {
    return new Writer(settings, null);
  }

  /** For {@link #commitIf}. */
  public static Writer transactional(ClientSettings settings) {
    return new Writer(settings, settings.newTransactionalId());
  }

  /** Connects at a run's start, where no answer means a wrong set-up. */
  public void start() {
    try {
      connect();
    } catch (TimeoutException e) {
      throw new SetupException(
          ("Kafka at %s does not start transactions. With fewer than three brokers, lower its"
                  + " transaction.state.log.replication.factor and transaction.state.log.min.isr")
              .formatted(settings.servers()),
          e);
    } catch (KafkaException e) {
      throw KafkaFailures.atStart(e, settings.servers());
    }
  }

  /** Also ends any transaction that a failure left open. */
  public void connect() {
    if (producer == null) {
      producer = settings.newProducer(transactionalId);
      if (transactionalId != null) {
        use(
            open -> {
              open.initTransactions();
              return true;
            });
      }
    }
  }

  /** Returns once every replica in sync has the records. */
  public List<RecordMetadata> send(List<ProducerRecord<byte[], byte[]>> records) {
    return use(
        open -> {
          List<Future<RecordMetadata>> answers = new ArrayList<>(records.size());
          records.forEach(record -> answers.add(open.send(record)));
          open.flush();
          return answers.stream().map(Writer::await).toList();
        });
  }

  /**
   * Sends the records in one transaction, which is aborted unless the places that they were given
   * pass the check. Returns whether it was committed.
   */
  public boolean commitIf(
      List<ProducerRecord<byte[], byte[]>> records, Predicate<List<RecordMetadata>> check) {
    return use(
        open -> {
          open.beginTransaction();
          boolean passed = check.test(send(records));
          if (passed) {
            open.commitTransaction();
          } else {
            open.abortTransaction();
          }
          return passed;
        });
  }

  private <T> T use(Function<KafkaProducer<byte[], byte[]>, T> work) {
    connect();
    try {
      return work.apply(requireNonNull(producer));
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private static RecordMetadata await(Future<RecordMetadata> answer) {
    try {
      return answer.get();
    } catch (ExecutionException e) {
      throw new CompletionException(e.getCause());
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }

  /** Aborts an open transaction if Kafka answers in time. The next call connects again. */
  @Override
  public void close() {
    KafkaProducer<byte[], byte[]> open = producer;
    if (open != null && !Thread.currentThread().isInterrupted()) {
      producer = null;
      open.close(Duration.ofSeconds(1));
    }
  }
}
