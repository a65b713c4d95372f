package io.cdcsink.postgres.internal.row;

import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import io.cdcsink.postgres.internal.catalog.Column;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Which of a target's columns the stream has carried, each with the lowest version that did, kept
 * in cdcsink.targets. A whole row that lacks such a column clears it. A row that is older than the
 * column leaves it alone, as every row does with a column that only the target has. Thread-safe.
 */
public final class CarriedColumns {
  private static final String RECORD =
      """
      UPDATE cdcsink.targets SET carried = carried || (
        SELECT coalesce(jsonb_object_agg(col, $3::text), '{}') FROM unnest($2::text[]) col
        WHERE carried ->> col IS NULL OR $3::text COLLATE "C" < carried ->> col)
      WHERE id = $1
      """;

  private static final String READ =
      "SELECT name, key, value FROM cdcsink.targets, jsonb_each_text(carried) WHERE name = ANY ($1::text[])";

  /** The entries that this process knows to be stored. The stored versions can be lower. */
  private final Map<String, String> recorded = new ConcurrentHashMap<>();

  private record Carrier(Target target, BitSet columns) {}

  private record ColumnId(String target, String column) {}

  /** Before the writes are tried, so that no stored value is ever of a column that is not known. */
  public static Mono<Void> record(Session session, List<RowWrite> writes) {
    Map<Carrier, List<RowWrite>> carriers =
        Groups.by(
            writes, write -> write.deletes() ? null : new Carrier(write.target(), write.carried()));
    return Flux.fromIterable(carriers.entrySet())
        .concatMap(
            one -> one.getKey().target.carried().record(session, one.getKey(), one.getValue()))
        .then();
  }

  private Mono<Void> record(Session session, Carrier carrier, List<RowWrite> writes) {
    String version =
        writes.stream().map(RowWrite::version).reduce(CarriedColumns::lower).orElseThrow();
    String[] news =
        carrier.columns.stream()
            .mapToObj(index -> carrier.target.table().columns().get(index).name())
            .filter(column -> !isAtMost(recorded.get(column), version))
            .toArray(String[]::new);
    return news.length == 0
        ? Mono.empty()
        : session
            .transaction("", () -> session.execute(RECORD, carrier.target.id(), news, version))
            .publishOn(Schedulers.parallel()) // the rows are encoded next
            .doOnSuccess(
                done ->
                    Stream.of(news)
                        .forEach(column -> recorded.merge(column, version, CarriedColumns::lower)));
  }

  /**
   * The shapes of those writes that must clear columns. Asks the server only if a row lacks some.
   */
  public static Mono<Map<RowWrite, RowWrite.Shape>> clearing(
      Session session, List<RowWrite> writes) {
    Map<RowWrite.Shape, List<Column>> lacked = new HashMap<>();
    Groups.by(writes, RowWrite::shape)
        .keySet()
        .forEach(shape -> lacked.put(shape, lackedBy(shape)));
    lacked.values().removeIf(List::isEmpty);
    if (lacked.isEmpty()) {
      return Mono.just(Map.of());
    }
    return session
        .query(
            READ,
            row ->
                Map.entry(
                    new ColumnId(Sql.text(row, "name"), Sql.text(row, "key")),
                    Sql.text(row, "value")),
            (Object)
                lacked.keySet().stream()
                    .map(shape -> shape.target().table().name())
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
        : shape.target().table().columns().stream()
            .filter(
                column ->
                    !shape.columns().get(column.index()) && !column.generated() && !column.fixed())
            .toList();
  }

  private static boolean hasLeft(Column column, RowWrite write, Map<ColumnId, String> since) {
    return write.carried().get(column.index())
        || isAtMost(
            since.get(new ColumnId(write.target().table().name(), column.name())), write.version());
  }

  /** A column that cannot be null takes its default, as it would in a new row. */
  private static RowWrite.Shape clearing(RowWrite.Shape shape, List<Column> cleared) {
    var columns = (BitSet) shape.columns().clone();
    var defaults = new BitSet();
    cleared.forEach(column -> (column.required() ? defaults : columns).set(column.index()));
    return new RowWrite.Shape(shape.target(), shape.action(), columns, defaults);
  }

  private static boolean isAtMost(@Nullable String version, String limit) {
    return version != null && version.compareTo(limit) <= 0;
  }

  private static String lower(String one, String other) {
    return isAtMost(one, other) ? one : other;
  }
}
