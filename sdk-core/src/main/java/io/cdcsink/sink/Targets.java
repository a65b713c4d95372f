package io.cdcsink.sink;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Table;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.Cache;
import io.cdcsink.internal.shared.FullNames;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides where each change is written, and stops two source tables from overwriting each other
 * there. It knows the tables that this process has seen. Thread-safe.
 */
public final class Targets {

  private final Naming target;
  private final Naming id;
  private final Function<Table, List<Table>> namesOf;
  private final Cache<Table, Boolean> seen = new Cache<>();

  /** A row's place: an index or table, and its id there. */
  public record Address(String target, String id) {
    @Override
    public String toString() {
      return "Address[" + target + "]";
    }
  }

  /** For a sink that names a row's target, and its id there, in these ways. */
  public Targets(Naming target, Naming id) {
    this(target, id, List::of);
  }

  /** {@code namesOf} gives a table under each name that it has had, which then do not clash. */
  public Targets(Naming target, Naming id, Function<Table, List<Table>> namesOf) {
    this.namesOf = namesOf;
    this.target = target;
    this.id = id;
  }

  /**
   * Where the change's row belongs.
   *
   * @throws BadChangeException if it cannot be named
   * @throws SetupException if another table's row with the same key would be written there too
   */
  public Address address(Change change) {
    Table table = change.table();
    Address address = address(table, change.key());
    if (!seen.keys().contains(table)) {
      claim(table, change.key(), address);
    }
    return address;
  }

  /**
   * The target that a truncate empties.
   *
   * @throws SetupException if the table's rows have many targets, or share theirs with another's
   */
  public String truncated(Table table) {
    String name = targetOf(table);
    if (name == null || others(table).anyMatch(other -> name.equals(targetOf(other)))) {
      throw new SetupException(
          "Table %s was truncated, but it has no target to itself. Remove its rows by hand, and ignore truncates to go on."
              .formatted(table));
    }
    return name;
  }

  /**
   * The target of all the table's rows.
   *
   * @throws SetupException if they have many
   */
  public String only(Table table) {
    String name = targetOf(table);
    if (name == null) {
      throw new SetupException(
          "The rows of %s have many targets, which their keys name.".formatted(table));
    }
    return name;
  }

  private synchronized void claim(Table table, Key key, Address address) {
    Optional<Table> rival = others(table).filter(other -> landsAt(other, key, address)).findAny();
    if (rival.isPresent()) {
      throw new SetupException(
          ("Tables %s and %s would overwrite each other in %s. Give them targets of their own, or"
                  + " ids that keep them apart, such as %s{table}:{id}.")
              .formatted(
                  rival.get(), table, address.target(), prefixThatDiffers(rival.get(), table)));
    }
    seen.put(table, true);
  }

  /** What an id needs before {table} to keep the two tables apart. */
  private static String prefixThatDiffers(Table one, Table other) {
    if (!one.name().equals(other.name())) {
      return "";
    }
    if (!one.schema().equals(other.schema())) {
      return "{schema}:";
    }
    return one.database().equals(other.database()) ? "{origin}:" : "{database}:";
  }

  /** A trimmed envelope leaves out parts of the name, which does not make it another table. */
  private Stream<Table> others(Table table) {
    return seen.keys().stream()
        .filter(other -> !namesOf.apply(table).contains(other))
        .filter(other -> !FullNames.same(other, table));
  }

  private boolean landsAt(Table table, Key key, Address address) {
    try {
      return address(table, key).equals(address);
    } catch (BadChangeException keyOfAnotherShape) {
      return false;
    }
  }

  private @Nullable String targetOf(Table table) {
    try {
      return name(target, table, Key.none());
    } catch (BadChangeException dependsOnTheKey) {
      return null;
    }
  }

  private Address address(Table table, Key key) {
    return new Address(name(target, table, key), name(id, table, key));
  }

  /** The keys for which a naming gives these names, if it puts {id} within a fixed text. */
  public static List<Key> keysOf(Naming naming, Table table, List<String> names) {
    String[] around;
    try {
      around = name(naming, table, Key.ofText("\0")).split("\0", -1);
    } catch (BadChangeException needsKeyColumns) {
      return List.of();
    }
    if (around.length != 2) {
      return List.of();
    }
    return names.stream()
        .filter(name -> name.startsWith(around[0]))
        .map(name -> name.substring(around[0].length()))
        .filter(rest -> rest.endsWith(around[1]))
        .map(rest -> Key.ofText(rest.substring(0, rest.length() - around[1].length())))
        .toList();
  }

  /** Applies a naming. Whatever a user's own one throws becomes a {@link BadChangeException}. */
  public static String name(Naming naming, Table table, Key key) {
    try {
      return requireNonNull(naming.name(table, key));
    } catch (CdcException e) {
      throw e;
    } catch (RuntimeException e) {
      throw new BadChangeException("a naming threw " + e.getClass().getName(), e.getMessage());
    }
  }
}
