package io.cdcsink.elasticsearch;

import io.cdcsink.change.Row;
import io.cdcsink.elasticsearch.internal.mapping.Mapping;
import io.cdcsink.failure.SetupException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Makes sure, once, that an index exists and can hold guards. */
final class Indices {
  private static final int MAX_REMEMBERED = 10_000;
  private static final Map<String, Object> UNINDEXED = Map.of("type", "object", "enabled", false);
  private static final Map<String, Object> UNINDEXED_IF_FLAT =
      Map.of("type", "flattened", "index", false, "doc_values", false);

  private final Connection connection;
  private final IndexCreation creation;
  // Shared by the lanes: an index can be seen before its creation has started its shards.
  private final Map<String, Mono<Void>> preparing = new ConcurrentHashMap<>();
  private final Set<String> ready = ConcurrentHashMap.newKeySet();

  Indices(Connection connection) {
    this.connection = connection;
    creation = new IndexCreation(connection);
  }

  Set<String> ready() {
    return Set.copyOf(ready);
  }

  boolean isReady(String index) {
    return ready.contains(index);
  }

  void forget(String index) {
    ready.remove(index);
  }

  Mono<Void> prepareSideIndex() {
    return prepare(StoredGuards.SIDE_INDEX, creation::sideIndex, description -> Mono.empty());
  }

  Mono<Void> prepare(String index, List<String> unindexed) {
    return prepare(
        index, () -> creation.target(index), description -> adopt(index, description, unindexed));
  }

  private Mono<Void> prepare(
      String index, Supplier<Mono<?>> create, Function<Row, Mono<Void>> check) {
    return Mono.defer(
        () ->
            ready.contains(index)
                ? Mono.empty()
                : preparing.computeIfAbsent(
                    index,
                    name ->
                        setUp(index, create, check)
                            .doOnTerminate(() -> preparing.remove(index))
                            .cache()));
  }

  private Mono<Void> setUp(
      String index, Supplier<Mono<?>> create, Function<Row, Mono<Void>> check) {
    Mono<Row> describe = connection.json("GET", List.of(index), Map.of(), null);
    return describe
        .onErrorResume(
            e -> e instanceof Refusal refusal && refusal.isMissingIndex(),
            e -> create.get().then(describe))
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

  /** An answer is by the name of the index, which an alias does not tell. */
  static @Nullable Object only(Row description) {
    return description.toMap().values().stream().findFirst().orElse(null);
  }

  private Mono<Void> adopt(String index, Row description, List<String> unindexed) {
    Object only = only(description);
    if (description.columns().size() != 1
        || ExactJson.at(only, "data_stream") != null
        || ExactJson.at(only, "settings", "index", "lifecycle", "rollover_alias") != null) {
      throw new SetupException(
          "%s is a data stream, or an alias that spans several indices or rolls over, where a row's older document would go unseen. Use one index, or an alias of one"
              .formatted(index));
    }
    Object mappings = ExactJson.at(only, "mappings");
    checkSourceHoldsGuard(index, ExactJson.at(mappings, "_source"));
    var mapping = new Mapping(index, mappings);
    Map<String, Object> missing = new HashMap<>();
    Stream.concat(Stream.of(StoredGuards.FIELD), unindexed.stream())
        .filter(field -> ExactJson.at(mappings, "properties", field) == null)
        .forEach(field -> missing.put(field, mapping.isFlat() ? UNINDEXED_IF_FLAT : UNINDEXED));
    // A flat mapping that the sink manages indexes nothing unasked.
    if (missing.isEmpty() || (mapping.isManaged() && mapping.isFlat())) {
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
