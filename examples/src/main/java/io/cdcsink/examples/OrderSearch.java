package io.cdcsink.examples;

import io.cdcsink.Branch;
import io.cdcsink.CdcPipeline;
import io.cdcsink.documents.Document;
import io.cdcsink.documents.DocumentState;
import io.cdcsink.documents.Documents;
import io.cdcsink.documents.Join;
import io.cdcsink.elasticsearch.ElasticsearchSink;
import io.cdcsink.kafka.KafkaSource;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.Source;
import java.nio.file.Path;

/**
 * Keeps an index of orders, each with its customer, its lines and their products.
 *
 * <p>{@code bin/example OrderSearch KAFKA ELASTICSEARCH_URL}
 */
public final class OrderSearch {
  private OrderSearch() {}

  public static void main(String[] args) {
    var source =
        KafkaSource.builder()
            .bootstrapServers(args[0])
            .groupId("order-search")
            .topicPattern("shop\\.public\\..*")
            .build();

    pipeline(source, args[1], Path.of("order-search-documents.db")).run().block();
  }

  public static CdcPipeline pipeline(Source source, String elasticsearch, Path state) {
    Join product = Join.one("products").on("product_id", "id").columns("title");
    Document orders =
        Document.of("order_search", "orders")
            .columns("id", "status")
            .with(
                "customer",
                Join.one("customers").on("customer_id", "id").columns("id", "full_name"))
            .with(
                "lines",
                Join.many("order_items")
                    .on("id", "order_id")
                    .columns("quantity")
                    .with("product", product));
    Sink index = ElasticsearchSink.builder(elasticsearch).nested("order_search", "lines").build();
    return CdcPipeline.from(source)
        .documents(Documents.builder().add(orders).state(DocumentState.file(state)).build())
        .to(Branch.to(index).tables("order_search"));
  }
}
