package io.cdcsink.postgres.internal.state;

import io.cdcsink.change.Table;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.FullNames;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * The source tables that any process has sent to a target, kept in cdcsink.targets.
 *
 * @param first the names of the table whose guards have no {@link SourceNumber}. Release 0.1.0 let
 *     several tables write such guards, and none of those may truncate the target
 * @param shared the tables that came later on purpose. The list only grows, so numbers last
 * @param isUnwritten whether the target has only ever been truncated
 */
public record SourceTables(List<String> first, List<String> shared, boolean isUnwritten) {
  private static final SourceTables NONE = new SourceTables(List.of(), List.of(), false);

  private static final String READ =
      "SELECT sources, shared, key_columns = '{}' AS unwritten FROM cdcsink.targets WHERE name = $1";

  private static final String ADD_FIRST =
      "UPDATE cdcsink.targets SET sources = sources || $2::text WHERE name = $1 AND $2 <> ALL (sources)";

  private static final String ADD_SHARED =
      "UPDATE cdcsink.targets SET shared = shared || $2::text, format = greatest(format, %d) WHERE name = $1"
          .formatted(OwnTables.SHARED_FORMAT);

  public static Mono<SourceTables> of(Session session, String target) {
    return read(session, READ, target);
  }

  /** In a transaction, which then keeps other tables from being entered. */
  public static Mono<SourceTables> lock(Session session, String target) {
    return read(session, READ + " FOR UPDATE", target);
  }

  private static Mono<SourceTables> read(Session session, String sql, String target) {
    return session
        .query(
            sql,
            row ->
                new SourceTables(
                    Sql.texts(row, "sources"),
                    Sql.texts(row, "shared"),
                    Sql.flag(row, "unwritten")),
            target)
        .map(rows -> rows.isEmpty() ? NONE : rows.get(0));
  }

  public static String nameOf(Table table) {
    return table.toString().replace("\0", "\\0");
  }

  /** A trimmed envelope gives only the end of a table's name. */
  static boolean isSame(String stored, Table table) {
    return stored.isEmpty() || FullNames.same(stored, nameOf(table));
  }

  /** {@link SourceNumber#FIRST} for any table that is not among those that share. */
  public SourceNumber numberOf(Table table) {
    int number = placeInShared(name -> isSame(name, table));
    return number == 0 ? SourceNumber.FIRST : new SourceNumber(number, logOf(table, number));
  }

  private int logOf(Table table, int number) {
    String start =
        Stream.of(table.origin(), table.database())
            .filter(part -> !part.isEmpty())
            .map(part -> part + ".")
            .collect(Collectors.joining());
    if (first.stream().anyMatch(name -> name.startsWith(start))) {
      return 0;
    }
    int earlier = placeInShared(name -> name.startsWith(start));
    return earlier == 0 ? number : earlier;
  }

  /** From 1; 0 if no name matches. */
  private int placeInShared(Predicate<String> matches) {
    return IntStream.rangeClosed(1, shared.size())
        .filter(place -> matches.test(shared.get(place - 1)))
        .findFirst()
        .orElse(0);
  }

  /** Whether the target has a source that is none of these. */
  public boolean hasOthersThan(Set<Table> tables) {
    return all().anyMatch(name -> tables.stream().noneMatch(table -> isSame(name, table)));
  }

  /** A table that the table's guards cannot be told from; null if there is none. */
  public @Nullable String confusedWith(Table table) {
    return numberOf(table).isFirst()
        ? first.stream().filter(name -> !isSame(name, table)).findFirst().orElse(null)
        : null;
  }

  /**
   * Adds a table under the {@link #lock}, unless the table is there.
   *
   * @param mayShare whether the user has sent a table to its target on purpose
   */
  public Mono<SourceTables> enter(
      Session session, String target, Table table, Predicate<Table> mayShare) {
    if (!numberOf(table).isFirst()) {
      return Mono.just(this);
    }
    boolean joins =
        !first.isEmpty()
            && !isFirst(table)
            && mayShare.test(table)
            && first.stream().map(SourceTables::parse).allMatch(mayShare);
    return session
        .execute(joins ? ADD_SHARED : ADD_FIRST, target, nameOf(table))
        .then(of(session, target));
  }

  public boolean isFirst(Table table) {
    return first.stream().anyMatch(name -> isSame(name, table));
  }

  private Stream<String> all() {
    return Stream.concat(first.stream(), shared.stream());
  }

  /** Near enough to find the table's settings, which go by the end of its name. */
  private static Table parse(String stored) {
    String[] parts = {"", "", "", ""};
    String rest = stored;
    for (int i = parts.length - 1; i >= 0; i--) {
      int dot = i == 0 ? -1 : rest.lastIndexOf('.', rest.length() - 2);
      parts[i] = rest.substring(dot + 1);
      rest = rest.substring(0, Math.max(dot, 0));
    }
    return FullNames.fromParts(List.of(parts));
  }

  /** The way out for a table that has only changed its name. */
  public static String renameAdvice(int target) {
    return "If these are one table that was renamed, run UPDATE cdcsink.targets SET sources = '{}' WHERE id = %d."
        .formatted(target);
  }

  /** The stop for a change whose key has a guard from another database's log. */
  public static SetupException claimedTwice(
      String other, int otherNumber, Table table, SourceNumber number, String target, int id) {
    return new SetupException(
        ("Tables %s and %s both claim one row of %s. They are in the logs of two databases, so neither"
                + " change is known to be newer. Set sourceColumn and add that column to the target's"
                + " primary key, or keep their keys apart. If the second table has taken the place of the"
                + " first, run UPDATE cdcsink.guards SET source = nullif(%d, 0), log = nullif(%d, 0)"
                + " WHERE target = %d AND coalesce(source, 0) = %d.")
            .formatted(other, table, target, number.table(), number.log(), id, otherNumber));
  }
}
