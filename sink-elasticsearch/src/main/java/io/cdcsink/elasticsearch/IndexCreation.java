package io.cdcsink.elasticsearch;

import io.cdcsink.change.Row;
import io.cdcsink.elasticsearch.internal.mapping.Mapping;
import io.cdcsink.elasticsearch.internal.mapping.MappingUpdate;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Creates indices. A request outranks an index template, so it says as little as it can. */
record IndexCreation(Connection connection) {
  private static final Map<String, Object> SIDE_INDEX =
      Map.of(
          "settings", Map.of("auto_expand_replicas", "0-1", "refresh_interval", "30s"),
          "mappings",
              Map.of(
                  "dynamic",
                  false,
                  "properties",
                  Map.of(
                      "target", Map.of("type", "keyword"), "deletedAt", Map.of("type", "date"))));

  Mono<?> sideIndex() {
    return create(StoredGuards.SIDE_INDEX, SIDE_INDEX);
  }

  Mono<?> target(String index) {
    return connection
        .json("POST", List.of("_index_template", "_simulate_index", index), Map.of(), null)
        // This needs a privilege of its own, and does not see legacy templates either.
        .onErrorReturn(Refusal.class, Row.empty())
        .flatMap(answer -> target(index, answer.get("template")));
  }

  private Mono<Row> target(String index, @Nullable Object template) {
    Map<String, Object> settings =
        ExactJson.at(template, "settings", "index", "mapping", "total_fields", "limit") != null
            ? Map.of()
            : Map.of("mapping.total_fields.limit", MappingUpdate.TOTAL_FIELDS_LIMIT);
    Mono<Row> withObjects =
        create(index, Map.of("settings", settings, "mappings", Mapping.initial(false)));
    return new Mapping(index, ExactJson.at(template, "mappings")).canBeFlat()
        ? create(index, Map.of("settings", settings, "mappings", Mapping.initial(true)))
            // A template that could not be seen has fields that cannot be flat.
            .onErrorResume(
                e -> e instanceof Refusal refusal && refusal.status == 400, e -> withObjects)
        : withObjects;
  }

  private Mono<Row> create(String index, Object request) {
    return connection
        .json("PUT", List.of(index), Map.of(), request)
        // Another lane or instance was quicker.
        .onErrorComplete(
            e ->
                e instanceof Refusal refusal
                    && refusal.type.equals("resource_already_exists_exception"));
  }
}
