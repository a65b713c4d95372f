package io.cdcsink.search.internal.server;

import java.util.Locale;

/** The two kinds of server. Their document APIs agree, and their mappings differ. */
public enum Product {
  ELASTICSEARCH("Elasticsearch", "Check the user and password, or the API key"),
  OPENSEARCH("OpenSearch", "Check the user and password, or the AWS credentials");

  private final String title;
  private final String loginAdvice;

  Product(String title, String loginAdvice) {
    this.title = title;
    this.loginAdvice = loginAdvice;
  }

  /** Advice for a refused login. */
  public String loginAdvice() {
    return loginAdvice;
  }

  /** How a user chooses this product's sink. */
  public String sinkAdvice() {
    return "Use %1$sSink from the module sink-%2$s, or \"%2$s:\" in a pipeline file"
        .formatted(title, title.toLowerCase(Locale.ROOT));
  }

  @Override
  public String toString() {
    return title;
  }
}
