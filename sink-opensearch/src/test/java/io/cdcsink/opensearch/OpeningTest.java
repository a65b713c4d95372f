package io.cdcsink.opensearch;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.failure.SetupException;
import io.cdcsink.search.internal.SearchSink;
import io.cdcsink.search.internal.SinkOptions;
import io.cdcsink.search.internal.server.Product;
import org.junit.jupiter.api.Test;

class OpeningTest {
  @Test
  void aMissingLibraryIsNamed() {
    var sink =
        new SearchSink(
            new SinkOptions(Product.OPENSEARCH),
            () -> {
              throw new NoClassDefFoundError("org/apache/http/HttpHost");
            });

    assertThatThrownBy(() -> sink.open().block())
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll("HttpHost", "class path");
  }
}
