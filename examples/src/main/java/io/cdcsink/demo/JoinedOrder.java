package io.cdcsink.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Row;
import io.cdcsink.examples.OrderSearch;
import io.cdcsink.source.SourceRecord;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Shows a joined document before and after a change to one of its children. */
final class JoinedOrder {
  private static final String INDEX = "order_search";
  private static final String NEW_NAME = "Anonymised";

  private JoinedOrder() {}

  /** Whether the document followed its customer. */
  static boolean show(Servers servers, PrintStream out) {
    out.printf("%nJoining each order with its customer, its lines and their products.%n");
    String run = UUID.randomUUID().toString();
    // A topic of its own, so that the shop's stream stays as it was captured.
    String topic = "demo-" + run;
    servers.kafka().createTopics(1, List.of(topic));
    Path state = Path.of(System.getProperty("java.io.tmpdir"), "cdcsink-" + topic + ".db");
    state.toFile().deleteOnExit();
    CdcPipeline pipeline =
        OrderSearch.pipeline(
            Shop.topics(servers.kafka(), topic)
                .topicPattern("shop\\.public\\..*|" + topic)
                .stopAtEnd()
                .build(),
            servers.elasticsearch().url(),
            state);

    pipeline.run().retry(2).block();
    Row before =
        servers.elasticsearch().rows(INDEX).values().stream()
            .filter(
                order ->
                    order.get("customer") != null
                        && order.get("lines") instanceof List<?> lines
                        && lines.size() == 2)
            .findFirst()
            .orElseThrow();
    Object customer =
        requireNonNull(((Map<?, ?>) requireNonNull(before.get("customer"))).get("id"));
    out.println("  " + new String(before.toJson(), UTF_8));

    out.println("Customer " + customer + " is anonymised. No change to the order is sent.");
    servers.kafka().publish(List.of(anonymising(customer, topic)));
    pipeline.run().retry(2).block();
    Row after = requireNonNull(servers.elasticsearch().rows(INDEX).get(before.text("id")));
    out.println("  " + new String(after.toJson(), UTF_8));
    out.println("Its pipeline is examples/src/main/java/io/cdcsink/examples/OrderSearch.java");
    return after.get("customer") instanceof Map<?, ?> joined
        && NEW_NAME.equals(joined.get("full_name"));
  }

  private static SourceRecord anonymising(Object customer, String topic) {
    Row source =
        Row.fromJson(
            "{\"connector\":\"postgresql\",\"name\":\"shop\",\"db\":\"shop\",\"schema\":\"public\",\"table\":\"customers\",\"lsn\":99999999,\"sequence\":\"[\\\"99999999\\\",\\\"99999999\\\"]\"}");
    Row row =
        requireNonNull(Shop.CAPTURE.expected("customers").get(customer.toString()))
            .with("full_name", NEW_NAME);
    Row envelope =
        Row.empty()
            .with("before", null)
            .with("after", row.toMap())
            .with("source", source.toMap())
            .with("op", "u");
    return new SourceRecord(
        topic, 0, row.select(List.of("id")).toJson(), envelope.toJson(), List.of());
  }
}
