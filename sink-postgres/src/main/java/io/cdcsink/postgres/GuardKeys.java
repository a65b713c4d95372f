package io.cdcsink.postgres;

import static io.r2dbc.postgresql.codec.PostgresqlObjectId.TEXT_ARRAY;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.cdcsink.failure.BadChangeException;
import io.cdcsink.postgres.internal.ArrayLiteral;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import io.cdcsink.postgres.internal.SqlFailures;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Gives all the spellings of a key one guard, such as User7 and user7 in a citext column. Only the
 * server knows which are equal, so it is asked once for each batch unless the key is plain.
 */
final class GuardKeys {
  /** The texts are stored, so no setting of the user's may shape them. */
  private static final String SETTINGS =
      Attempt.SETTINGS
          + "SET LOCAL DateStyle = 'ISO'; SET LOCAL IntervalStyle = 'postgres';"
          + " SET LOCAL bytea_output = 'hex'; SET LOCAL extra_float_digits = 1;";

  /** A key change's delete goes before its insert. */
  private static final Comparator<RowWrite> OLDEST_FIRST =
      Comparator.comparing(RowWrite::version)
          .thenComparing(write -> write.change().after() != null);

  /** Which guard a write goes through. */
  record Place(int target, String key) {
    static Place of(RowWrite write) {
      return new Place(write.mirror().id(), write.guardKey());
    }
  }

  private GuardKeys() {}

  /** The writes, in order, each under its canonical key. */
  static Mono<List<RowWrite>> assign(Session session, List<RowWrite> writes) {
    Map<RowWrite, RowWrite> keyed = new HashMap<>();
    return Flux.fromIterable(writes.stream().collect(groupingBy(RowWrite::mirror)).entrySet())
        .filter(target -> !target.getKey().key().isPlain())
        .concatMap(
            target ->
                canonical(
                        session,
                        target.getKey().key(),
                        target.getValue().stream().map(RowWrite::guardKey).toList())
                    .doOnNext(
                        keys ->
                            target
                                .getValue()
                                .forEach(
                                    write ->
                                        keyed.put(
                                            write, write.guardedBy(keys.apply(write.guardKey()))))))
        .then(
            Mono.fromSupplier(
                () ->
                    keyed.isEmpty()
                        ? writes
                        : writes.stream().map(write -> keyed.getOrDefault(write, write)).toList()));
  }

  /** Maps these spellings to canonical ones. One that is no value of the key maps to itself. */
  static Mono<UnaryOperator<String>> canonical(
      Session session, RowKey key, List<String> spellings) {
    List<String> whole =
        spellings.stream().filter(one -> key.split(one).size() == key.parts().size()).toList();
    Flux<Map.Entry<String, String>> found =
        key.isPlain() || whole.isEmpty()
            ? Flux.fromIterable(whole).map(one -> Map.entry(one, key.join(key.split(one)::get)))
            : ask(session, key, whole);
    return found
        .collectMap(Map.Entry::getKey, Map.Entry::getValue)
        .map(known -> spelling -> known.getOrDefault(spelling, spelling));
  }

  private static Flux<Map.Entry<String, String>> ask(
      Session session, RowKey key, List<String> spellings) {
    List<ArrayLiteral> arrays =
        key.parts().stream().map(part -> new ArrayLiteral(TEXT_ARRAY)).toList();
    for (String spelling : spellings) {
      List<String> texts = key.split(spelling);
      IntStream.range(0, texts.size()).forEach(i -> arrays.get(i).add(texts.get(i)));
    }
    String sql =
        "SELECT n::int, ARRAY[%s] AS texts FROM unnest(%s) WITH ORDINALITY i (%s, n)"
            .formatted(
                forParts(key, i -> key.parts().get(i).canonical("c" + i)),
                forParts(key, i -> "$" + (i + 1)),
                forParts(key, i -> "c" + i));
    Mono<List<Map.Entry<String, String>>> query =
        session.query(
            sql,
            row ->
                Map.entry(
                    spellings.get(Sql.integer(row, "n") - 1),
                    key.join(Sql.texts(row, "texts")::get)),
            arrays.stream().map(ArrayLiteral::toParameter).toArray());
    int half = spellings.size() / 2;
    return session
        .transaction(SETTINGS, () -> query)
        .flatMapIterable(found -> found)
        .onErrorResume(
            error -> SqlFailures.classify(error) instanceof BadChangeException,
            error ->
                half == 0
                    ? Flux.empty()
                    : Flux.just(
                            spellings.subList(0, half), spellings.subList(half, spellings.size()))
                        .concatMap(some -> ask(session, key, some)));
  }

  private static String forParts(RowKey key, IntFunction<String> sql) {
    return IntStream.range(0, key.parts().size()).mapToObj(sql).collect(joining(", "));
  }

  /** Splits a batch so that no part has two writes of one guard, and each guard's are in order. */
  static List<List<RowWrite>> inTurns(List<RowWrite> writes) {
    if (writes.stream().map(Place::of).distinct().count() == writes.size()) {
      return List.of(writes);
    }
    Map<Place, Integer> taken = new HashMap<>();
    List<List<RowWrite>> turns = new ArrayList<>();
    for (RowWrite write : writes.stream().sorted(OLDEST_FIRST).toList()) {
      int turn = taken.merge(Place.of(write), 1, Integer::sum) - 1;
      if (turn == turns.size()) {
        turns.add(new ArrayList<>());
      }
      turns.get(turn).add(write);
    }
    return turns;
  }
}
