package io.cdcsink.search.internal.index;

import io.cdcsink.change.Row;
import io.cdcsink.search.internal.guard.StoredGuards;
import io.cdcsink.search.internal.http.Connection;
import io.cdcsink.search.internal.http.ServerError;
import io.cdcsink.search.internal.mapping.Mapping;
import io.cdcsink.search.internal.mapping.MappingUpdate;
import io.cdcsink.search.internal.server.JsonPath;
import io.cdcsink.search.internal.server.Product;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Creates indices. A request outranks an index template, so it says as little as it can. */
record IndexCreation(Connection connection) {
  private static final Map<String, Object> SIDE_SETTINGS =
      Map.of("auto_expand_replicas", "0-1", "refresh_interval", "30s");
  private static final Map<String, Object> SIDE_MAPPINGS =
      Map.of(
          "dynamic",
          false,
          "properties",
          Map.of("target", Map.of("type", "keyword"), "deletedAt", Map.of("type", "date")));

  Mono<?> sideIndex() {
    return create(
            StoredGuards.SIDE_INDEX, Map.of("settings", SIDE_SETTINGS, "mappings", SIDE_MAPPINGS))
        // Elastic Serverless decides the replicas itself, and refuses the setting.
        .onErrorResume(
            ServerError.withStatus(400),
            e -> create(StoredGuards.SIDE_INDEX, Map.of("mappings", SIDE_MAPPINGS)));
  }

  Mono<?> target(String index, TableOptions options) {
    // A flat mapping is not dynamic, and would leave out the fields that an ingest pipeline adds.
    boolean mayBeFlat =
        connection.product() == Product.ELASTICSEARCH
            && options.pipeline() == null
            && options.nested().isEmpty();
    return connection
        .json("POST", List.of("_index_template", "_simulate_index", index), Map.of(), null)
        // This needs a privilege of its own, and does not see legacy templates either.
        .onErrorReturn(ServerError.class, Row.empty())
        .flatMap(answer -> target(index, answer.get("template"), options, mayBeFlat));
  }

  private Mono<Row> target(
      String index, @Nullable Object template, TableOptions options, boolean mayBeFlat) {
    Object given = JsonPath.at(template, "settings", "index");
    boolean isOpenSearch = connection.product() == Product.OPENSEARCH;
    Map<String, Object> settings = new HashMap<>();
    if (JsonPath.at(given, "mapping", "total_fields", "limit") == null) {
      settings.put("mapping.total_fields.limit", MappingUpdate.TOTAL_FIELDS_LIMIT);
    }
    if (isOpenSearch && JsonPath.at(given, "mapping", "ignore_malformed") == null) {
      settings.put("mapping.ignore_malformed", true); // so that any field takes an object
    }
    // An ingest pipeline would rewrite the JSON, and leave the copies of its keys as they were.
    boolean hasPipeline =
        options.pipeline() != null
            || JsonPath.at(given, "default_pipeline") != null
            || JsonPath.at(given, "final_pipeline") != null;
    Map<String, Object> mappings =
        isOpenSearch && !hasPipeline
            ? Mapping.withJsonKeys(options.nested())
            : Mapping.withObjects(options.nested());
    Mono<Row> withObjects = create(index, Map.of("settings", settings, "mappings", mappings));
    return mayBeFlat && new Mapping(index, JsonPath.at(template, "mappings")).canBeFlat()
        ? create(index, Map.of("settings", settings, "mappings", Mapping.flat()))
            // A template that could not be seen has fields that cannot be flat.
            .onErrorResume(ServerError.withStatus(400), e -> withObjects)
        : withObjects;
  }

  private Mono<Row> create(String index, Object request) {
    return connection
        .json("PUT", List.of(index), Map.of(), request)
        // Another lane or instance was quicker.
        .onErrorComplete(
            e ->
                e instanceof ServerError error
                    && error.type.equals("resource_already_exists_exception"));
  }
}
