package io.cdcsink.postgres.internal.state;

import io.cdcsink.postgres.internal.Database;
import io.cdcsink.postgres.internal.Sql;
import io.cdcsink.postgres.internal.SqlFailures;
import io.cdcsink.sink.Marks;
import java.util.List;
import java.util.Map;
import java.util.Set;
import reactor.core.publisher.Mono;

/** The marks in cdcsink.marks, which a restore or a failover takes back with the rows. */
public class PostgresMarks implements Marks {
  private static final String READ = "SELECT name, mark FROM cdcsink.marks WHERE name = ANY ($1)";
  private static final String WRITE =
      """
      INSERT INTO cdcsink.marks SELECT * FROM unnest($1::text[], $2::text[]) ORDER BY 1
      ON CONFLICT (name) DO UPDATE SET mark = excluded.mark
      """;

  /** A failover or a restored backup is another start, and a restored dump is another table. */
  private static final String GENERATION =
      """
      SELECT concat_ws(' ', extract(epoch FROM pg_postmaster_start_time()),
        (SELECT oid FROM pg_database WHERE datname = current_database()),
        to_regclass('cdcsink.marks')::oid) AS generation
      """;

  private final Database database;

  public PostgresMarks(Database database) {
    this.database = database;
  }

  @Override
  public Mono<List<Map<String, String>>> read(Set<String> names) {
    return database
        .use(
            session ->
                session
                    .query(
                        READ,
                        row -> Map.entry(Sql.text(row, "name"), Sql.text(row, "mark")),
                        (Object) names.toArray(String[]::new))
                    .onErrorReturn(PostgresMarks::lacksTable, List.of()))
        .flatMapIterable(marks -> marks)
        .collectMap(Map.Entry::getKey, Map.Entry::getValue)
        .map(List::of);
  }

  @Override
  public Mono<Void> write(Map<String, String> marks) {
    return change(
        WRITE, marks.keySet().toArray(String[]::new), marks.values().toArray(String[]::new));
  }

  @Override
  public Mono<Void> remove(Set<String> names) {
    return change(
        "DELETE FROM cdcsink.marks WHERE name = ANY ($1)", (Object) names.toArray(String[]::new));
  }

  /** A table that has gone shows at the next read, as marks that are missing. */
  private Mono<Void> change(String sql, Object... parameters) {
    return database.use(
        session ->
            session
                .transaction("", () -> session.execute(sql, parameters))
                .onErrorComplete(PostgresMarks::lacksTable));
  }

  private static boolean lacksTable(Throwable error) {
    return SqlFailures.hasState(error, "42P01");
  }

  @Override
  public Mono<String> generation() {
    return database
        .use(session -> session.query(GENERATION, row -> Sql.text(row, "generation")))
        .map(rows -> rows.get(0));
  }
}
