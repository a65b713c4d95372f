package io.cdcsink.postgres.source.internal.table;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.cdcsink.failure.SetupException;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import io.cdcsink.postgres.source.internal.table.SourceTable.Column;
import io.r2dbc.spi.Readable;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import reactor.core.publisher.Mono;

/**
 * Reads rows in the order of columns that together are unique, so a page can end anywhere.
 *
 * @param mark SQL for {@link PolledRow#mark}
 */
public record Scan(Settings settings, SourceTable table, List<Column> order, String mark) {
  private static final int PAGE_BYTES = 8 << 20;

  private static final String PAGE =
      """
      SELECT place, mark, key, value FROM (
        SELECT *, sum(size) OVER (ORDER BY %1$s ROWS UNBOUNDED PRECEDING) - size AS bytes_before
        FROM (SELECT ARRAY[%2$s] AS place, (%3$s)::bigint AS mark, %4$s AS key, %5$s AS value, %6$s
              FROM %7$s t WHERE %8$s ORDER BY %1$s LIMIT %9$s) page,
          coalesce(length(value), 0) size) sized
      WHERE bytes_before < %10$s ORDER BY %1$s
      """;

  /** The next rows after a place that meet a condition. */
  public Mono<List<PolledRow>> after(Session session, List<String> place, String condition) {
    if (!place.isEmpty() && place.size() != order.size()) {
      throw new SetupException(
          "The primary key of %s has changed since the checkpoint. Reset that.".formatted(table));
    }
    String later =
        "(%s) > (%s) AND "
            .formatted(
                each(i -> order.get(i).sql()),
                each(i -> "$" + (i + 1) + "::text::" + order.get(i).type()));
    String sql =
        PAGE.formatted(
            each(i -> "order_" + i),
            each(i -> order.get(i).sql() + "::text"),
            mark,
            settings.layout().key(table, settings),
            settings.layout().value(table, settings),
            each(i -> order.get(i).sql() + " AS order_" + i),
            table.quoted(),
            (place.isEmpty() ? "" : later) + condition,
            settings.pageSize(),
            PAGE_BYTES);
    return session.query(sql, Scan::read, place.toArray());
  }

  /** Whether more rows may follow these. */
  public boolean isFull(List<PolledRow> rows) {
    return rows.size() == settings.pageSize()
        || rows.stream().mapToLong(row -> row.value() == null ? 0 : row.value().length).sum()
            >= PAGE_BYTES;
  }

  private String each(IntFunction<String> sql) {
    return IntStream.range(0, order.size()).mapToObj(sql).collect(joining(", "));
  }

  private static PolledRow read(Readable row) {
    return new PolledRow(
        Sql.texts(row, "place"),
        requireNonNull(row.get("mark", Long.class)),
        row.get("key", byte[].class),
        row.get("value", byte[].class));
  }
}
