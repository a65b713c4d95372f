package io.cdcsink.benchmark.documents;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Orders with five lines each, and a tenth as many customers and products. Product 1 is in all. */
public record OrderLog(int orders) {
  static final int LINES = 5;

  private static final String ENVELOPE =
      """
      {"before":null,"after":%s,"source":{"version":"3.7.1.Final","connector":"postgresql","name":"shop",\
      "ts_ms":1798218203618,"snapshot":"false","db":"shop","sequence":"[\\"%2$d\\",\\"%2$d\\"]","schema":"public",\
      "table":"%3$s","txId":1335,"lsn":%2$d,"xmin":null},"transaction":null,"op":"c","ts_ms":1798218203647}""";

  public List<String> topics() {
    return Stream.of("customers", "products", "purchases", "lines").map(this::topic).toList();
  }

  private String topic(String table) {
    return "shop-" + orders + "." + table;
  }

  int changes() {
    return orders * (1 + LINES) + 2 * parents();
  }

  private int parents() {
    return orders / 10;
  }

  public void publish(KafkaProducer<byte[], byte[]> producer) {
    var random = new SplittableRandom(1);
    for (int id = 1; id <= parents(); id++) {
      send(
          producer,
          topic("customers"),
          "customers",
          id,
          "\"full_name\":\"Customer "
              + id
              + "\",\"email\":\"user"
              + id
              + "@example.com\",\"tier\":\"basic\"",
          id);
      send(producer, topic("products"), "products", id, product("Product " + id), id);
    }
    for (int id = 1; id <= orders; id++) {
      send(
          producer,
          topic("purchases"),
          "purchases",
          id,
          order("paid", 1 + random.nextInt(parents())),
          id);
      for (int line = 0; line < LINES; line++) {
        int product = line == 0 ? 1 : 1 + random.nextInt(parents());
        send(
            producer,
            topic("lines"),
            "lines",
            id * LINES + line,
            "\"order_id\":"
                + id
                + ",\"product_id\":"
                + product
                + ",\"quantity\":2,\"unit_price\":19.99",
            id);
      }
    }
  }

  static String product(String title) {
    return "\"title\":\"" + title + "\",\"price\":19.99";
  }

  static String order(String status, int customer) {
    return "\"status\":\""
        + status
        + "\",\"customer_id\":"
        + customer
        + ",\"total\":199.9,\"placed_at\":\"2025-11-08T15:40:42.494905Z\"";
  }

  @SuppressWarnings("FutureReturnValueIgnored") // a lost record shows as a wrong document
  static void send(
      KafkaProducer<byte[], byte[]> producer,
      String topic,
      String table,
      int id,
      String columns,
      long lsn) {
    String value = ENVELOPE.formatted("{\"id\":" + id + "," + columns + "}", lsn, table);
    producer.send(
        new ProducerRecord<>(
            topic, ("{\"id\":" + id + "}").getBytes(UTF_8), value.getBytes(UTF_8)));
  }
}
