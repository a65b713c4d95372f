package io.cdcsink.elasticsearch;

import io.cdcsink.change.Row;
import io.cdcsink.elasticsearch.internal.mapping.Mapping;
import io.cdcsink.elasticsearch.internal.mapping.MappingUpdate;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.shared.Cache;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;

/** Gives each value a field before it is written, in the indices that the sink has created. */
final class Mappings {
  private static final Logger log = LoggerFactory.getLogger(Mappings.class);

  private static final int MAX_ROUNDS = 20;

  private final Connection connection;
  private final Cache<String, Mapping> known = new Cache<>();
  private final Cache<String, Boolean> warnedOf = new Cache<>();

  /** A row that is about to be written, and those of its columns that get no field. */
  record Incoming(Row row, List<String> unindexed) {}

  Mappings(Connection connection) {
    this.connection = connection;
  }

  void forget(String index) {
    known.remove(index);
  }

  /** Makes no call if the mapping that was last read has all that the rows need. */
  Mono<Void> fit(String index, List<Incoming> rows) {
    return Mono.defer(
        () -> {
          Mapping last = known.get(index);
          return last != null && (!last.isManaged() || !plan(index, last, rows).isNeeded())
              ? Mono.empty()
              : read(index).flatMap(mapping -> update(index, mapping, rows, 1));
        });
  }

  private Mono<Void> update(String index, Mapping mapping, List<Incoming> rows, int round) {
    MappingUpdate update = mapping.isManaged() ? plan(index, mapping, rows) : null;
    if (update == null || !update.isNeeded()) {
      return Mono.empty();
    } else if (round > MAX_ROUNDS) {
      return Mono.error(new UnavailableException("the mapping of " + index + " keeps changing"));
    }
    return put(index, update)
        .then(read(index))
        // A refusal is another writer's doing if the mapping has changed meanwhile.
        .onErrorResume(
            e -> e instanceof Refusal refusal && refusal.status == 400,
            e -> read(index).filter(now -> !now.equals(mapping)).switchIfEmpty(Mono.error(e)))
        .flatMap(now -> update(index, now, rows, round + 1));
  }

  private MappingUpdate plan(String index, Mapping mapping, List<Incoming> rows) {
    var update = new MappingUpdate(index, mapping);
    rows.forEach(incoming -> update.add(incoming.row, incoming.unindexed));
    if (!update.partlyIndexedColumns().isEmpty() && warnedOf.get(index) == null) {
      warnedOf.put(index, true);
      log.warn(
          "Index {} has no room for more keys of {}. They are stored, but a search of them needs a runtime field.",
          index,
          update.partlyIndexedColumns());
    }
    return update;
  }

  private Mono<?> put(String index, MappingUpdate update) {
    return connection
        .json("PUT", List.of(index, "_mapping"), Map.of(), update.request())
        .doOnNext(
            answer -> {
              if (!Objects.equals(answer.get("acknowledged"), true)) {
                throw new UnavailableException("not every node has the new mapping of " + index);
              } else if (!update.runtimeColumns().isEmpty()) {
                log.info(
                    "Index {} searches {} through runtime fields, which is slower. A new index with declared types needs none.",
                    index,
                    update.runtimeColumns());
              }
            });
  }

  private Mono<Mapping> read(String index) {
    return connection
        .json("GET", List.of(index, "_mapping"), Map.of(), null)
        .map(answer -> new Mapping(index, new IndexDescription(index, answer).at("mappings")))
        .doOnNext(
            mapping -> {
              known.put(index, mapping);
            });
  }
}
