package io.cdcsink.internal.shared;

import io.cdcsink.change.Table;
import io.cdcsink.failure.SetupException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which full names stand for one table, since a topic prefix or a database has been renamed. */
public final class Renames {
  /** No table has had another name. */
  public static final Renames NONE = new Renames(List.of());

  private static final int MAX_NAMES = 32;

  private final List<Map.Entry<String, String>> pairs;
  private final PerTable<List<Table>> names = new PerTable<>(this::findNames);

  private Renames(List<Map.Entry<String, String>> pairs) {
    this.pairs = pairs;
  }

  /** With one more. Each text is the start of a table's full name, such as "shop" or "shop.db". */
  public Renames and(String former, String current) {
    Arguments.text("A former name", former);
    Arguments.text("A current name", current);
    return new Renames(
        Stream.concat(
                pairs.stream(), Stream.of(Map.entry(former, current), Map.entry(current, former)))
            .toList());
  }

  /** The table itself, and then the table under each of its other names. */
  public List<Table> namesOf(Table table) {
    return names.get(table);
  }

  private List<Table> findNames(Table table) {
    List<Table> found = new ArrayList<>(List.of(table));
    for (int i = 0; i < found.size() && found.size() < MAX_NAMES; i++) {
      for (Map.Entry<String, String> pair : pairs) {
        Table other = replaceStart(found.get(i), pair.getKey(), pair.getValue());
        if (other != null && !found.contains(other)) {
          found.add(other);
        }
      }
    }
    return List.copyOf(found);
  }

  private static @Nullable Table replaceStart(Table table, String start, String replacement) {
    String[] parts = {table.origin(), table.database(), table.schema(), table.name()};
    List<Integer> covered = new ArrayList<>();
    List<String> seen = new ArrayList<>();
    for (int i = 0; i < parts.length && !String.join(".", seen).equals(start); i++) {
      if (!parts[i].isEmpty()) {
        covered.add(i);
        seen.add(parts[i]);
      }
    }
    List<String> words = Arrays.asList(replacement.split("\\.", -1));
    // Only a topic prefix usually holds dots, so the first part takes the spare words.
    int spare = words.size() - covered.size();
    if (!String.join(".", seen).equals(start) || spare < 0 || words.contains("")) {
      return null;
    }
    for (int i = 0; i < covered.size(); i++) {
      parts[covered.get(i)] =
          String.join(".", words.subList(i == 0 ? 0 : spare + i, spare + i + 1));
    }
    return new Table(parts[0], parts[1], parts[2], parts[3]);
  }

  /** The stop for a change whose place holds what {@code other} wrote. */
  public static SetupException clash(Table table, String other, String target) {
    return new SetupException(
        ("Table %s and %s would overwrite each other in %s. Give them targets of their own, such as"
                + " {origin}-{table}, or ids that keep them apart. If they are one table, whose topic prefix,"
                + " database or name has changed, give the sink renamed: {FORMER: CURRENT}.")
            .formatted(table, other, target));
  }
}
