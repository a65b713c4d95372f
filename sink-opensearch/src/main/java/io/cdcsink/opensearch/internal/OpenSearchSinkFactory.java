package io.cdcsink.opensearch.internal;

import io.cdcsink.search.internal.config.SearchSinkFactory;
import io.cdcsink.search.internal.server.Product;

/** The {@code opensearch} sink. */
public final class OpenSearchSinkFactory extends SearchSinkFactory {
  public OpenSearchSinkFactory() {
    super(
        Product.OPENSEARCH,
        "awsRegion",
        "Signs requests for AWS in this region, in place of a user.",
        AwsSigner::withDefaultChain);
  }
}
