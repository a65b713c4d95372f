package io.cdcsink.elasticsearch.internal.config;

import io.cdcsink.search.internal.config.SearchSinkFactory;
import io.cdcsink.search.internal.http.Authentication;
import io.cdcsink.search.internal.server.Product;

/** The {@code elasticsearch} sink. */
public final class ElasticsearchSinkFactory extends SearchSinkFactory {
  public ElasticsearchSinkFactory() {
    super(
        Product.ELASTICSEARCH, "apiKey", "An API key, in place of a user.", Authentication::apiKey);
  }
}
