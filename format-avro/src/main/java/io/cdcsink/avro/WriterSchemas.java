package io.cdcsink.avro;

import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.source.SourceRecord;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Fetches the schemas that records name before they are decoded, and caches the latest. */
final class WriterSchemas {
  private static final int CONCURRENT_FETCHES = 4;

  private final Registry registry;
  private final Map<String, WriterSchema> cache;
  // Decoding cannot wait, so a record keeps its schemas even if the cache drops them meanwhile.
  private final Map<SourceRecord, Map<String, WriterSchema>> fetched =
      Collections.synchronizedMap(new WeakHashMap<>());

  WriterSchemas(Registry registry, int cacheSize) {
    this.registry = registry;
    cache =
        Collections.synchronizedMap(
            new LinkedHashMap<>(16, 0.75f, true) {
              @Override
              protected boolean removeEldestEntry(Map.Entry<String, WriterSchema> eldest) {
                return size() > cacheSize;
              }
            });
  }

  Mono<Void> fetchFor(List<SourceRecord> records) {
    return Flux.fromIterable(records)
        .flatMapIterable(
            record ->
                Stream.of(Framed.keyOf(record), Framed.valueOf(record))
                    .filter(Objects::nonNull)
                    .toList())
        .map(Framed::schemaPath)
        .distinct()
        .flatMap(path -> fetch(path).map(schema -> Map.entry(path, schema)), CONCURRENT_FETCHES)
        .collectMap(Map.Entry::getKey, Map.Entry::getValue)
        .doOnNext(schemas -> records.forEach(record -> fetched.put(record, schemas)))
        .then();
  }

  private Mono<WriterSchema> fetch(String path) {
    WriterSchema cached = cache.get(path);
    return cached != null
        ? Mono.just(cached)
        : registry
            .schema(path)
            .map(WriterSchema::of)
            .doOnNext(schema -> cache.put(path, schema))
            // Not cached, since the schema may be restored before its dead letters are sent again.
            .onErrorResume(BadChangeException.class, e -> Mono.just(WriterSchema.refusing(e)));
  }

  WriterSchema of(SourceRecord record, String path) {
    WriterSchema schema = fetched.getOrDefault(record, Map.of()).get(path);
    if (schema == null) {
      throw new SetupException(
          "A decoder that wraps Avro's must pass prepare() on to it, with the same records.");
    }
    return schema;
  }
}
