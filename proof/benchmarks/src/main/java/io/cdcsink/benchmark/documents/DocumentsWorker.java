package io.cdcsink.benchmark.documents;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.sun.management.OperatingSystemMXBean;
import io.cdcsink.Branch;
import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.benchmark.destination.Scenario;
import io.cdcsink.documents.Document;
import io.cdcsink.documents.DocumentState;
import io.cdcsink.documents.Documents;
import io.cdcsink.documents.Join;
import io.cdcsink.internal.lookup.ObservedSink;
import io.cdcsink.kafka.KafkaSource;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.Source;
import io.cdcsink.status.Health;
import io.cdcsink.status.RunSummary;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * The measured process. It reads "flat N", "documents N" or "rename N" from standard input, and
 * answers each with a line of numbers.
 */
public final class DocumentsWorker {
  public static final String DOCUMENT = "order_search";
  public static final String NEW_TITLE = "Renamed";

  private static final Document ORDERS =
      Document.of(DOCUMENT, "purchases")
          .with(
              "customer",
              Join.one("customers").on("customer_id", "id").columns("full_name", "tier"))
          .with(
              "lines",
              Join.many("lines")
                  .on("id", "order_id")
                  .with("product", Join.one("products").on("product_id", "id").columns("title")));

  private final String kafka;
  private final Scenario scenario;
  private final String url;
  private final Path state;
  private String group = "";

  private DocumentsWorker(String[] arguments) {
    kafka = arguments[0];
    scenario = Scenario.valueOf(arguments[1]);
    url = arguments[2];
    state = Path.of(arguments[3]);
  }

  public static void main(String[] arguments) throws IOException, InterruptedException {
    var worker = new DocumentsWorker(arguments);
    var commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line; (line = commands.readLine()) != null; ) {
      String[] words = line.split(" ", -1);
      var log = new OrderLog(Integer.parseInt(words[1]));
      System.out.println(
          words[0].equals("rename")
              ? worker.rename(log, words[2])
              : worker.load(log, words[0].equals("documents")));
    }
  }

  private KafkaSource.Builder source(List<String> topics) {
    return KafkaSource.builder()
        .bootstrapServers(kafka)
        .groupId(group)
        .topics(topics.toArray(String[]::new));
  }

  private CdcPipeline joined(Source source, Sink sink) {
    return CdcPipeline.from(source)
        .documents(Documents.builder().add(ORDERS).state(DocumentState.file(state)).build())
        .to(Branch.to(sink).tables(DOCUMENT));
  }

  /** Changes a second, microseconds of CPU for a change, and writes for an order. */
  private String load(OrderLog log, boolean asDocuments) throws IOException, InterruptedException {
    group = "run-" + UUID.randomUUID();
    Files.deleteIfExists(state);
    Source source = source(log.topics()).stopAtEnd().build();
    Sink sink = scenario.sink(url);
    try (RunningPipeline running =
        (asDocuments ? joined(source, sink) : CdcPipeline.from(source).dedupe().to(sink)).start()) {
      while (running.summary().records() == 0 && running.health().state() != Health.State.FAILED) {
        Thread.sleep(2);
      }
      long began = System.nanoTime();
      long cpu = cpuNanos();
      RunSummary summary = requireNonNull(running.completion().block());
      return log.changes() * 1e9 / (System.nanoTime() - began)
          + " "
          + (cpuNanos() - cpu) / 1e3 / log.changes()
          + " "
          + (double) summary.sink(sink.name()).applied() / log.orders();
    }
  }

  private static long cpuNanos() {
    return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getProcessCpuTime();
  }

  /** After a load: the seconds that the rename takes, and the longest that another order waits. */
  private String rename(OrderLog log, String liveTopic) throws InterruptedException {
    Map<String, Long> sentAt = new ConcurrentHashMap<>();
    var longestWait = new AtomicLong();
    var written = new AtomicLong();
    Sink sink =
        new ObservedSink(
            scenario.sink(url),
            (change, outcome) -> {
              Long sent = sentAt.remove(change.key().id());
              if (sent == null) {
                written.incrementAndGet();
              } else {
                longestWait.accumulateAndGet(System.nanoTime() - sent, Math::max);
              }
            });
    List<String> topics = Stream.concat(log.topics().stream(), Stream.of(liveTopic)).toList();
    try (RunningPipeline running = joined(source(topics).build(), sink).start();
        var producer =
            new KafkaProducer<>(
                Map.<String, Object>of("bootstrap.servers", kafka),
                new ByteArraySerializer(),
                new ByteArraySerializer())) {
      running.caughtUp().block();
      long began = System.nanoTime();
      OrderLog.send(
          producer, liveTopic, "products", 1, OrderLog.product(NEW_TITLE), Integer.MAX_VALUE);
      for (int id = log.orders() + 1;
          written.get() < log.orders() && running.health().state() != Health.State.FAILED;
          id++) {
        sentAt.put(Integer.toString(id), System.nanoTime());
        OrderLog.send(producer, liveTopic, "purchases", id, OrderLog.order("new", 1), id);
        Thread.sleep(50);
      }
      double seconds = (System.nanoTime() - began) / 1e9;
      running.caughtUp().block();
      return seconds + " " + longestWait.get() / 1e9;
    }
  }
}
