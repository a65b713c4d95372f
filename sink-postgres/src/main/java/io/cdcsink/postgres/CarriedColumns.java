package io.cdcsink.postgres;

import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Which of a target's columns the stream has carried, each with the lowest version that did, kept
 * in cdcsink.targets. A whole row that lacks such a column clears it. A row that is older than the
 * column leaves it alone, as every row does with a column that only the target has. Thread-safe.
 */
final class CarriedColumns {
  private static final String RECORD =
      """
      UPDATE cdcsink.targets SET carried = carried || (
        SELECT coalesce(jsonb_object_agg(col, $3::text), '{}') FROM unnest($2::text[]) col
        WHERE carried ->> col IS NULL OR $3::text COLLATE "C" < carried ->> col)
      WHERE id = $1
      """;

  private static final String READ =
      "SELECT name, key, value FROM cdcsink.targets, jsonb_each_text(carried) WHERE name = ANY ($1::text[])";

  /** What this process knows to be stored. The stored versions can be lower. */
  private final Map<String, String> recorded = new ConcurrentHashMap<>();

  private record Carrier(Mirror mirror, BitSet columns) {}

  private record Place(String target, String column) {}

  /** Before the writes are tried, so that no stored value is ever of a column that is not known. */
  static Mono<Void> record(Session session, List<RowWrite> writes) {
    Map<Carrier, String> oldest = new HashMap<>();
    for (RowWrite write : writes) {
      if (write.change().after() != null) {
        oldest.merge(
            new Carrier(write.mirror(), write.carried()), write.version(), CarriedColumns::lower);
      }
    }
    return Flux.fromIterable(oldest.entrySet())
        .concatMap(
            one -> one.getKey().mirror.carried().record(session, one.getKey(), one.getValue()))
        .then();
  }

  private Mono<Void> record(Session session, Carrier carrier, String version) {
    String[] news =
        carrier.columns.stream()
            .mapToObj(index -> carrier.mirror.table().columns().get(index).name())
            .filter(column -> !isAtMost(recorded.get(column), version))
            .toArray(String[]::new);
    return news.length == 0
        ? Mono.empty()
        : session
            .transaction("", () -> session.execute(RECORD, carrier.mirror.id(), news, version))
            .doOnSuccess(
                done ->
                    Stream.of(news)
                        .forEach(column -> recorded.merge(column, version, CarriedColumns::lower)));
  }

  /**
   * The shapes of those writes that must clear columns. Asks the server only if a row lacks some.
   */
  static Mono<Map<RowWrite, RowWrite.Shape>> clearing(Session session, List<RowWrite> writes) {
    Map<RowWrite.Shape, List<Column>> lacked = new HashMap<>();
    writes.forEach(write -> lacked.computeIfAbsent(write.shape(), CarriedColumns::lackedBy));
    lacked.values().removeIf(List::isEmpty);
    if (lacked.isEmpty()) {
      return Mono.just(Map.of());
    }
    return session
        .query(
            READ,
            row ->
                Map.entry(
                    new Place(Sql.text(row, "name"), Sql.text(row, "key")), Sql.text(row, "value")),
            (Object)
                lacked.keySet().stream()
                    .map(shape -> shape.mirror().table().name())
                    .distinct()
                    .toArray(String[]::new))
        .flatMapIterable(found -> found)
        .collectMap(Map.Entry::getKey, Map.Entry::getValue)
        .map(
            since -> {
              Map<RowWrite, RowWrite.Shape> shapes = new HashMap<>();
              for (RowWrite write : writes) {
                List<Column> cleared =
                    lacked.getOrDefault(write.shape(), List.of()).stream()
                        .filter(column -> hasLeft(column, write, since))
                        .toList();
                if (!cleared.isEmpty()) {
                  shapes.put(write, clearing(write.shape(), cleared));
                }
              }
              return shapes;
            });
  }

  private static List<Column> lackedBy(RowWrite.Shape shape) {
    return shape.action() != RowWrite.Action.UPSERT
        ? List.of()
        : shape.mirror().table().columns().stream()
            .filter(
                column ->
                    !shape.columns().get(column.index()) && !column.generated() && !column.fixed())
            .toList();
  }

  private static boolean hasLeft(Column column, RowWrite write, Map<Place, String> since) {
    return write.carried().get(column.index())
        || isAtMost(
            since.get(new Place(write.mirror().table().name(), column.name())), write.version());
  }

  /** A column that cannot be null takes its default, as it would in a new row. */
  private static RowWrite.Shape clearing(RowWrite.Shape shape, List<Column> cleared) {
    var columns = (BitSet) shape.columns().clone();
    var defaults = new BitSet();
    cleared.forEach(column -> (column.required() ? defaults : columns).set(column.index()));
    return new RowWrite.Shape(shape.mirror(), shape.action(), columns, defaults);
  }

  private static boolean isAtMost(@Nullable String version, String limit) {
    return version != null && version.compareTo(limit) <= 0;
  }

  private static String lower(String one, String other) {
    return isAtMost(one, other) ? one : other;
  }
}
