package io.cdcsink.benchmark.plain;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Sends each row, or a null value for a delete, and flushes. It has no transaction. */
public final class PlainKafka implements PlainWriter {
  private final KafkaProducer<byte[], byte[]> producer;

  public PlainKafka(URI url) {
    // The sink's own batching.
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers",
            url.getAuthority(),
            "batch.size",
            256 << 10,
            "linger.ms",
            50,
            "max.in.flight.requests.per.connection",
            1);
    producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
  }

  @Override
  public void write(List<Write> writes)
      throws IOException, InterruptedException, ExecutionException {
    List<Future<RecordMetadata>> answers = new ArrayList<>();
    for (Write write : writes) {
      byte[] key = Long.toString(write.id()).getBytes(UTF_8);
      answers.add(
          producer.send(
              new ProducerRecord<>(
                  write.table(), key, write.row().isNull() ? null : write.json())));
    }
    producer.flush();
    for (Future<RecordMetadata> answer : answers) {
      answer.get();
    }
  }

  @Override
  public void close() {
    producer.close();
  }
}
