package io.cdcsink.database.internal.postgres;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Row;
import io.cdcsink.database.internal.server.Sql;
import io.cdcsink.failure.SetupException;
import io.debezium.relational.TableId;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What the connector's publication withholds. {@code name} is null if the user has not said. */
record Publications(Sql sql, @Nullable String name) {
  private static final String DEFAULT = "dbz_publication";

  /** Null for no filter. Before PostgreSQL 15 the view has neither of these columns. */
  record Filter(@Nullable String rows, @Nullable List<?> columns) {}

  /** Null if the publication is unknown. */
  @Nullable Set<List<String>> tables() throws SQLException {
    String all = "SELECT schemaname, tablename FROM pg_publication_tables WHERE pubname = ?";
    Set<List<String>> tables = new HashSet<>(sql.rows(all, requireNonNullElse(name, DEFAULT)));
    return name == null && tables.isEmpty() ? null : tables;
  }

  Filter filterOf(TableId table) throws SQLException {
    Map<String, Filter> filters = new HashMap<>();
    String published =
        "SELECT to_jsonb(p) FROM pg_publication_tables p WHERE schemaname = ? AND tablename = ?";
    for (String json : sql.texts(published, table.schema(), table.table())) {
      Row row = Row.fromJson(json);
      filters.put(
          String.valueOf(row.text("pubname")),
          new Filter(row.text("rowfilter"), (List<?>) row.get("attnames")));
    }
    Filter known = filters.get(requireNonNullElse(name, DEFAULT));
    if (known != null) {
      return known;
    }
    // The stream's own rows show its columns, but not the rows that it lacks.
    List<Filter> all = List.copyOf(filters.values());
    if (name == null && all.stream().map(f -> String.valueOf(f.rows)).distinct().count() > 1) {
      throw new SetupException(
          ("The publications %s have different row filters for %s. Give the connector's"
                  + " publication.name under sourceDatabase.connector.")
              .formatted(new TreeSet<>(filters.keySet()), table));
    }
    return new Filter(name == null && !all.isEmpty() ? all.get(0).rows : null, null);
  }
}
