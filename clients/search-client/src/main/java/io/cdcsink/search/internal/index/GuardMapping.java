package io.cdcsink.search.internal.index;

import io.cdcsink.failure.SetupException;
import io.cdcsink.search.internal.guard.StoredGuards;
import io.cdcsink.search.internal.http.Connection;
import io.cdcsink.search.internal.http.ServerError;
import io.cdcsink.search.internal.mapping.Mapping;
import io.cdcsink.search.internal.server.JsonPath;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;

/** Makes sure that an index can hold guards. */
record GuardMapping(Connection connection) {
  private static final Map<String, Object> UNINDEXED = Map.of("type", "object", "enabled", false);
  private static final Map<String, Object> UNINDEXED_IF_FLAT =
      Map.of("type", "flattened", "index", false, "doc_values", false);

  /** Stops unless the index could hold guards. */
  static void requireUsable(IndexDescription description) {
    String index = description.target();
    if (description.indices().columns().size() != 1
        || description.at("data_stream") != null
        || description.at("settings", "index", "lifecycle", "rollover_alias") != null
        || description.at(
                "settings", "index", "plugins", "index_state_management", "rollover_alias")
            != null) {
      throw new SetupException(
          "%s is a data stream, or an alias that spans several indices or rolls over, where a row's older document would go unseen. Use one index, or an alias of one"
              .formatted(index));
    }
    SourceFilter.of(description).requireGuard();
  }

  Mono<Void> ensure(IndexDescription description, List<String> unindexed) {
    requireUsable(description);
    String index = description.target();
    Object mappings = description.at("mappings");
    var mapping = new Mapping(index, mappings);
    Map<String, Object> missing = new HashMap<>();
    Stream.concat(Stream.of(StoredGuards.FIELD), unindexed.stream())
        .filter(field -> JsonPath.at(mappings, "properties", field) == null)
        .forEach(field -> missing.put(field, mapping.isFlat() ? UNINDEXED_IF_FLAT : UNINDEXED));
    // A flat mapping that the sink manages indexes nothing unasked.
    if (missing.isEmpty() || (mapping.isManaged() && mapping.isFlat())) {
      return Mono.empty();
    }
    boolean strict = "strict".equals(JsonPath.at(mappings, "dynamic"));
    return connection
        .json("PUT", List.of(index, "_mapping"), Map.of(), Map.of("properties", missing))
        .then()
        .onErrorResume(
            e ->
                e instanceof ServerError error
                    && error.type.equals("security_exception")
                    && missing.keySet().equals(Set.of(StoredGuards.FIELD)),
            // Unless its mapping is strict, the index accepts the guard field like any other field.
            e -> strict ? Mono.error(ServerError.needsGuardMapping(index)) : Mono.empty());
  }
}
