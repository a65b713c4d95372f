package io.cdcsink.elasticsearch;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.failure.SetupException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Makes sure, once, that an index exists and can hold guards. */
final class Indices {
  private static final int MAX_REMEMBERED = 10_000;
  private static final Map<String, Object> UNINDEXED = Map.of("type", "object", "enabled", false);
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

  private final Connection connection;
  private final Map<String, List<String>> unindexed;
  // Shared by the lanes: an index can be seen before its creation has started its shards.
  private final Map<String, Mono<Void>> preparing = new ConcurrentHashMap<>();
  private final Set<String> ready = ConcurrentHashMap.newKeySet();

  Indices(Connection connection, Map<String, List<String>> unindexed) {
    this.connection = connection;
    this.unindexed = unindexed;
  }

  Set<String> ready() {
    return Set.copyOf(ready);
  }

  boolean isReady(String index) {
    return ready.contains(index);
  }

  /** It has been deleted, so the next write sets it up again. */
  void forget(String index) {
    ready.remove(index);
  }

  Mono<Void> prepareSideIndex() {
    return prepare(StoredGuards.SIDE_INDEX, SIDE_INDEX, description -> Mono.empty());
  }

  Mono<Void> prepare(String index, Table table) {
    Map<String, Object> fields = new HashMap<>(Map.of(StoredGuards.FIELD, UNINDEXED));
    requireNonNullElse(table.findIn(unindexed), List.<String>of())
        .forEach(column -> fields.put(column, UNINDEXED));
    return prepare(
        index,
        Map.of("mappings", Map.of("properties", fields)),
        description -> adopt(index, description, fields));
  }

  private Mono<Void> prepare(String index, Object creation, Function<Row, Mono<Void>> check) {
    return Mono.defer(
        () ->
            ready.contains(index)
                ? Mono.empty()
                : preparing.computeIfAbsent(
                    index,
                    name ->
                        setUp(index, creation, check)
                            .doOnTerminate(() -> preparing.remove(index))
                            .cache()));
  }

  private Mono<Void> setUp(String index, Object creation, Function<Row, Mono<Void>> check) {
    Mono<Row> describe = connection.json("GET", List.of(index), Map.of(), null);
    Mono<Row> create =
        connection
            .json("PUT", List.of(index), Map.of(), creation)
            // Another lane or instance was quicker.
            .onErrorComplete(
                e ->
                    e instanceof Refusal refusal
                        && refusal.type.equals("resource_already_exists_exception"));
    return describe
        .onErrorResume(
            e -> e instanceof Refusal refusal && refusal.isMissingIndex(),
            e -> create.then(describe))
        .flatMap(check)
        .onErrorMap(Refusal.class, refusal -> refusal.toSetupFailure(index))
        .then(Mono.fromRunnable(() -> remember(index)));
  }

  private void remember(String index) {
    if (ready.size() >= MAX_REMEMBERED) {
      ready.clear();
    }
    ready.add(index);
  }

  private Mono<Void> adopt(String index, Row description, Map<String, Object> fields) {
    Object only = description.toMap().values().stream().findFirst().orElse(null);
    if (description.columns().size() != 1
        || ExactJson.at(only, "data_stream") != null
        || ExactJson.at(only, "settings", "index", "lifecycle", "rollover_alias") != null) {
      throw new SetupException(
          "%s is a data stream, or an alias that spans several indices or rolls over, where a row's older document would go unseen. Use one index, or an alias of one"
              .formatted(index));
    }
    Object mappings = ExactJson.at(only, "mappings");
    checkSourceHoldsGuard(index, ExactJson.at(mappings, "_source"));
    Map<String, Object> missing = new HashMap<>(fields);
    missing.keySet().removeIf(field -> ExactJson.at(mappings, "properties", field) != null);
    if (missing.isEmpty()) {
      return Mono.empty();
    }
    boolean strict = "strict".equals(ExactJson.at(mappings, "dynamic"));
    return connection
        .json("PUT", List.of(index, "_mapping"), Map.of(), Map.of("properties", missing))
        .then()
        .onErrorResume(
            e ->
                e instanceof Refusal refusal
                    && refusal.type.equals("security_exception")
                    && missing.keySet().equals(Set.of(StoredGuards.FIELD)),
            // Unless it is strict, the index takes the field as it takes any other.
            e -> strict ? Mono.error(needsGuardMapping(index)) : Mono.empty());
  }

  private static void checkSourceHoldsGuard(String index, @Nullable Object source) {
    boolean included =
        !(ExactJson.at(source, "includes") instanceof List<?> patterns)
            || patterns.stream().anyMatch(Indices::matchesGuard);
    boolean excluded =
        ExactJson.at(source, "excludes") instanceof List<?> patterns
            && patterns.stream().anyMatch(Indices::matchesGuard);
    if (Objects.equals(ExactJson.at(source, "enabled"), false) || !included || excluded) {
      throw new SetupException(
          "index %s leaves %s out of _source, so its guards could not be read. Use an index that keeps it"
              .formatted(index, StoredGuards.FIELD));
    }
  }

  private static boolean matchesGuard(Object pattern) {
    String regex = Pattern.quote(pattern.toString()).replace("*", "\\E.*\\Q");
    return StoredGuards.FIELD.matches(regex) || (StoredGuards.FIELD + ".version").matches(regex);
  }

  static SetupException needsGuardMapping(String index) {
    return new SetupException(
        "index %s has a strict mapping with no place for the guard. Add this line to its properties: \"%s\": {\"type\": \"object\", \"enabled\": false}"
            .formatted(index, StoredGuards.FIELD));
  }
}
