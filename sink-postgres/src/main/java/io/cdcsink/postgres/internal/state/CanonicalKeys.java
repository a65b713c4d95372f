package io.cdcsink.postgres.internal.state;

import static io.r2dbc.postgresql.codec.PostgresqlObjectId.TEXT_ARRAY;
import static java.util.stream.Collectors.joining;

import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.shared.Bisection;
import io.cdcsink.postgres.internal.ArrayLiteral;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import io.cdcsink.postgres.internal.SqlFailures;
import io.cdcsink.postgres.internal.catalog.RowKey;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Asks the server which spellings of a key are equal, since only the server knows. */
public final class CanonicalKeys {
  /** The texts are stored, so no setting of the user's may shape them. */
  private static final String SETTINGS =
      Session.ROW_SETTINGS
          + "SET LOCAL DateStyle = 'ISO'; SET LOCAL IntervalStyle = 'postgres';"
          + " SET LOCAL bytea_output = 'hex'; SET LOCAL extra_float_digits = 1;";

  private CanonicalKeys() {}

  /** Maps these spellings to canonical ones. One that is no value of the key maps to itself. */
  public static Mono<UnaryOperator<String>> of(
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
        key.parts().stream().map(part -> new ArrayLiteral(TEXT_ARRAY, spellings.size())).toList();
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

    return session
        .transaction(SETTINGS, () -> query)
        .flatMapIterable(found -> found)
        .onErrorResume(
            error -> SqlFailures.classify(error) instanceof BadChangeException,
            error ->
                Bisection.retry(spellings, half -> ask(session, key, half), bad -> Mono.empty()));
  }

  private static String forParts(RowKey key, IntFunction<String> sql) {
    return IntStream.range(0, key.parts().size()).mapToObj(sql).collect(joining(", "));
  }
}
