package io.cdcsink.search.internal;

import io.cdcsink.internal.shared.Renames;
import io.cdcsink.search.internal.server.Product;
import io.cdcsink.sink.Naming;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The options that a sink's builder collects. Not thread-safe. */
public final class SinkOptions {
  public final Product product;
  public final Map<String, Naming> targetByTable = new HashMap<>();
  public final Map<String, String> pipelineByTable = new HashMap<>();
  public final Map<String, List<String>> unindexed = new HashMap<>();
  public final Map<String, List<String>> nested = new HashMap<>();
  public String name;
  public Naming target = Naming.template("{table}");
  public Naming id = Naming.template("{id}");
  public @Nullable Naming routing;
  public @Nullable String pipeline;
  public Renames renames = Renames.NONE;
  public @Nullable Duration tombstoneRetention;

  public SinkOptions(Product product) {
    this.product = product;
    name = product.name().toLowerCase(Locale.ROOT);
  }
}
