package io.cdcsink.search.internal.index;

import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.shared.Cache;
import io.cdcsink.search.internal.http.Connection;
import io.cdcsink.search.internal.http.ServerError;
import io.cdcsink.search.internal.mapping.Cells;
import io.cdcsink.search.internal.mapping.Mapping;
import io.cdcsink.search.internal.mapping.MappingUpdate;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;

/** Gives each value a field before it is written, in the indices that the sink has created. */
public final class Mappings {
  private static final Logger log = LoggerFactory.getLogger(Mappings.class);

  private static final int MAX_ROUNDS = 20;
  private static final int REREADS = 25;
  private static final Duration REREAD_DELAY = Duration.ofMillis(200);

  private final Connection connection;
  private final Cache<String, Mapping> known = new Cache<>();
  private final Cache<String, Boolean> warnedOf = new Cache<>();

  public Mappings(Connection connection) {
    this.connection = connection;
  }

  public void forget(String index) {
    known.remove(index);
  }

  /** The mapping with all that the rows need. Makes no call if the last one read has that. */
  public Mono<Mapping> fit(String index, Cells cells) {
    return Mono.defer(
        () -> {
          Mapping last = known.get(index);
          return last != null && (!last.isManaged() || !plan(index, last, cells).isNeeded())
              ? Mono.just(last)
              : read(index).flatMap(mapping -> update(index, mapping, cells, 1));
        });
  }

  private Mono<Mapping> update(String index, Mapping mapping, Cells cells, int round) {
    MappingUpdate update = mapping.isManaged() ? plan(index, mapping, cells) : null;
    if (update == null || !update.isNeeded()) {
      return Mono.just(mapping);
    } else if (round > MAX_ROUNDS) {
      return Mono.error(new UnavailableException("the mapping of " + index + " keeps changing"));
    }
    return put(index, update)
        .then(read(index))
        // A refusal is another writer's doing if the mapping has changed meanwhile. That writer's
        // update can refuse this one before a read shows it.
        .onErrorResume(
            ServerError.withStatus(400),
            e ->
                read(index)
                    .filter(now -> !now.equals(mapping))
                    .repeatWhenEmpty(tries -> tries.take(REREADS).delayElements(REREAD_DELAY))
                    .switchIfEmpty(Mono.error(e)))
        .flatMap(now -> update(index, now, cells, round + 1));
  }

  private MappingUpdate plan(String index, Mapping mapping, Cells cells) {
    var update = new MappingUpdate(connection.product(), index, mapping);
    update.add(cells);
    if (!update.partlyIndexedColumns().isEmpty() && warnedOf.get(index) == null) {
      warnedOf.put(index, true);
      log.warn(
          "Index {} has no field for some keys of {}. They are stored, but not indexed.",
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
        .doOnNext(mapping -> known.put(index, mapping));
  }
}
