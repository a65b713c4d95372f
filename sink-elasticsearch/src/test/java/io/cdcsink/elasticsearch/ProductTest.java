package io.cdcsink.elasticsearch;

import static io.cdcsink.elasticsearch.Deliveries.deliver;
import static io.cdcsink.testkit.TestChange.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import co.elastic.clients.elasticsearch.ElasticsearchAsyncClient;
import co.elastic.clients.json.jackson.JacksonJsonpMapper;
import co.elastic.clients.transport.rest_client.RestClientTransport;
import io.cdcsink.failure.SetupException;
import io.cdcsink.search.internal.http.Endpoint;
import io.cdcsink.search.internal.server.Product;
import io.cdcsink.testkit.server.OpenSearchServer;
import java.io.IOException;
import java.util.List;
import org.apache.http.HttpHost;
import org.elasticsearch.client.RestClient;
import org.junit.jupiter.api.Test;

class ProductTest {
  @Test
  void namesTheRightSinkForOpenSearch() throws IOException {
    String url = OpenSearchServer.shared().url();
    try (var transport =
        new RestClientTransport(
            RestClient.builder(HttpHost.create(url)).build(), new JacksonJsonpMapper())) {
      for (var sink :
          List.of(
              ElasticsearchSink.builder(url),
              ElasticsearchSink.builder(new ElasticsearchAsyncClient(transport)))) {
        assertThatThrownBy(() -> deliver(sink, update("orders", 1)))
            .isInstanceOf(SetupException.class)
            .hasMessageContainingAll("OpenSearchSink", "opensearch:");
      }
    }
  }

  @Test
  void readsUrlsAsUsersTypeThem() {
    Endpoint endpoint =
        Endpoint.parse(Product.ELASTICSEARCH, " http://es_1:9200/, https://u:p#s/s@w@[::1]/a/ ");

    assertThat(endpoint).hasToString("http://es_1:9200,https://[::1]");
    assertThat(endpoint.pathPrefix()).isEqualTo("/a");
    assertThat(endpoint.authentication().headers("", null).block())
        .containsEntry("Authorization", "Basic dTpwI3Mvc0B3");
  }
}
