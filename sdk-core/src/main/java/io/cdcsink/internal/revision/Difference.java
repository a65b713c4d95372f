package io.cdcsink.internal.revision;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import io.cdcsink.change.Table;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.RefillAdvice;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * How a sink's copy of a table was filled otherwise than it would be today.
 *
 * @param settings what became of each one; empty if the sink did not get the table
 */
public record Difference(String sink, Table table, Map<String, String> settings) {
  static final Comparator<Difference> BY_NAME =
      comparing(Difference::sink).thenComparing(difference -> difference.table.toString());
  private static final int MAX_NAMED = 8;

  static Optional<Difference> of(
      String sink,
      Table table,
      @Nullable Map<String, String> before,
      Map<String, String> now,
      @Nullable Set<String> columns) {
    if (before == null) {
      return Optional.of(new Difference(sink, table, Map.of()));
    }
    Map<String, String> settings = new TreeMap<>();
    before.keySet().forEach(setting -> settings.put(setting, "was removed"));
    DeclaredTypes.asStored(before, now, columns)
        .forEach(
            (setting, digest) -> {
              String old = before.get(setting);
              if (old == null ? digest.isEmpty() : old.equals(digest)) {
                settings.remove(setting);
              } else {
                settings.put(setting, old == null ? "was added" : "changed");
              }
            });
    // The order's digest covers the rules that it orders, so it says something only by itself.
    if (settings.remove(Revision.ORDER) != null && settings.isEmpty()) {
      settings.put("the order of the mappings", "changed");
    }
    return settings.isEmpty()
        ? Optional.empty()
        : Optional.of(new Difference(sink, table, settings));
  }

  /** Whether a refill writes over the old rows, rather than into a place that has none. */
  public boolean rewritesRowsInPlace() {
    return !settings.isEmpty() && !settings.containsKey("target");
  }

  /** Without the sink's name. */
  public String describe() {
    return settings.isEmpty()
        ? "table %s was added, and its earlier changes were passed over".formatted(table)
        : settings.entrySet().stream()
            .map(setting -> setting.getKey() + " " + setting.getValue())
            .collect(joining(" and ", "", " for table " + table));
  }

  /** {@code logIsCut} says that the log's oldest records are gone. */
  public static SetupException stop(List<Difference> differences, boolean logIsCut) {
    String named =
        differences.stream()
            .limit(MAX_NAMED)
            .map(difference -> "In sink " + difference.sink + ", " + difference.describe() + ".")
            .collect(joining(" "));
    int more = differences.size() - MAX_NAMED;
    String leftBehind =
        differences.stream().allMatch(difference -> difference.settings.isEmpty())
            ? ""
            : "\nA refill rewrites the rows that the pipeline writes today. Rows under an old target,"
                + " id, key or routing, and rows that a filter passes over, stay as they are until"
                + " you remove them.";
    String retyped =
        differences.stream().anyMatch(difference -> difference.settings.containsKey("as"))
            ? "\nRedis keeps a key's type, so delete the copy's keys before either command."
            : "";
    return new SetupException(
        "The pipeline has changed since its checkpoint, so older rows would stay missing or wrong. "
            + named
            + (more > 0 ? " " + more + " more copies of tables differ." : "")
            + leftBehind
            + retyped
            + RefillAdvice.of(
                logIsCut
                    ? "The log's oldest records are gone. To refill the copies from the log, have the source send those tables again, and run"
                    : "To refill the copies from the log, run",
                differences.stream().map(Difference::sink).distinct().toList()));
  }
}
