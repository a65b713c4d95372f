package io.cdcsink.crashtest.check;

import io.cdcsink.testkit.server.PostgresDatabase;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Compares the joined documents with a SQL join of the source's last rows. */
public final class JoinedItems {
  public static final String NAME = "joined_items";

  /** An item's owner is the item whose id is its revision, modulo this. */
  public static final int OWNERS = 37;

  public static final String TABLES =
      """
      ALTER TABLE items ADD owner int;
      CREATE TABLE joined_items (id int PRIMARY KEY, rev int, parent jsonb, children jsonb)
      """;
  private static final String DIFFERING =
      """
      WITH expected AS (
        SELECT id, rev,
          (SELECT jsonb_build_object('rev', p.rev, 'body', p.body) FROM source_items p WHERE p.id = i.owner) AS parent,
          (SELECT coalesce(jsonb_agg(jsonb_build_object('id', c.id, 'rev', c.rev) ORDER BY c.id), '[]')
           FROM source_items c WHERE c.owner = i.id) AS children
        FROM source_items i)
      SELECT format('at the end a document is %L, not %L', d, e) AS finding
      FROM expected e FULL JOIN joined_items d USING (id)
      WHERE (e.rev, e.parent, e.children) IS DISTINCT FROM (d.rev, d.parent, d.children)
      """;

  private final PostgresDatabase database;

  /** Makes the source's table as it is at the history's end. */
  public JoinedItems(History history, PostgresDatabase database) {
    this.database = database;
    database.execute(
        "CREATE TABLE source_items (id int PRIMARY KEY, rev int, body text, owner int); CREATE INDEX ON source_items (owner);"
            + IntStream.range(0, history.keys())
                .map(history::last)
                .filter(change -> !history.isAbsent(change))
                .mapToObj(history::item)
                .map(
                    item ->
                        "INSERT INTO source_items VALUES (%d, %d, '%s', %d);"
                            .formatted(item.id(), item.rev(), item.body(), item.rev() % OWNERS))
                .collect(Collectors.joining()));
  }

  /** A sentence for each document that is missing, different or extra. */
  public List<String> differences() {
    return database.query(DIFFERING).stream()
        .map(row -> String.valueOf(row.get("finding")))
        .toList();
  }
}
