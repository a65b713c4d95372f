package io.cdcsink.cli.internal.init;

import static java.util.stream.Collectors.joining;

import io.cdcsink.database.internal.outline.Outline;
import io.cdcsink.database.internal.outline.Outline.TableOutline;
import io.cdcsink.failure.SetupException;
import io.cdcsink.pipelinefile.internal.yaml.Suggestions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** The tables that the file copies, and those that it has to leave out. */
final class ChosenTables {
  private static final int MAX_LISTED = 50;
  private static final int MAX_EXPLAINED = 10;
  private static final String INDENT = "    ";
  private static final String CHECK_THE_URL =
      "Check the database in the URL, and the user's permissions.";

  private final Outline source;
  private final List<TableOutline> chosen = new ArrayList<>();
  private final List<String> leftOut = new ArrayList<>();
  private final Map<String, Integer> tablesByName = new HashMap<>();

  /** With no {@code wanted} names, every table is. */
  ChosenTables(Outline source, List<String> wanted, boolean ignoresLetterCase) {
    this.source = source;
    for (String name : wanted) {
      if (source.tables().stream().noneMatch(table -> isCalled(table, name))) {
        throw new IllegalArgumentException(
            "Database %s has no table %s. %s".formatted(source.database(), name, hint(name)));
      }
    }
    Set<String> taken = new HashSet<>();
    for (TableOutline table : source.tables()) {
      if (!wanted.isEmpty() && wanted.stream().noneMatch(name -> isCalled(table, name))) {
        continue;
      }
      String obstacle = table.obstacle();
      if (obstacle.isEmpty() && ignoresLetterCase && !taken.add(lower(table.fullName()))) {
        obstacle = "its index would be another table's. Add it with a target of its own.";
      }
      if (obstacle.isEmpty()) {
        chosen.add(table);
        tablesByName.merge(lower(table.name()), 1, Integer::sum);
      } else {
        leftOut.add("%s is left out: %s".formatted(table.fullName(), obstacle));
      }
    }
    if (chosen.isEmpty()) {
      throw new SetupException(
          "Database %s has no table that can be copied.%s"
              .formatted(
                  source.database(),
                  leftOut.isEmpty()
                      ? " " + CHECK_THE_URL
                      : "\n" + String.join("\n", explanations())));
    }
  }

  private String hint(String typed) {
    List<String> names =
        source.tables().stream()
            .map(
                table ->
                    isCalled(table, table.name()) && !typed.contains(".")
                        ? table.name()
                        : table.fullName())
            .toList();
    return names.isEmpty()
        ? CHECK_THE_URL
        : Suggestions.intended(typed, names)
            .map("Did you mean %s?"::formatted)
            .orElse("Check its schema and letter case.");
  }

  private boolean isCalled(TableOutline table, String name) {
    return table.fullName().equals(name)
        || table.fullName().equals(source.defaultSchema() + "." + name);
  }

  private static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  List<TableOutline> all() {
    return chosen;
  }

  /** Whether tables of two schemas would meet in one target. */
  boolean haveEqualNames() {
    return chosen.stream().map(table -> lower(table.fullName())).distinct().count()
        > tablesByName.size();
  }

  /** The shortest name that stands for this table alone, in the source and in shaping. */
  String nameOf(TableOutline table) {
    boolean isPlain =
        table.schema().equals(source.defaultSchema())
            && !table.name().contains(".")
            && tablesByName.getOrDefault(lower(table.name()), 0) == 1;
    return isPlain ? table.name() : table.fullName();
  }

  /** The source's keys {@code tables} and {@code properties}, where they are needed. */
  List<String> lines() {
    List<String> lines = new ArrayList<>();
    boolean areTheDefault =
        source.tables().stream().filter(TableOutline::isReadByDefault).toList().equals(chosen);
    if (chosen.size() > MAX_LISTED && areTheDefault) {
      lines.add(
          YamlText.comment(
              INDENT,
              "All %d tables that have a key are read. For fewer, add tables: [NAME, ...]"
                  .formatted(chosen.size())));
    } else {
      lines.addAll(
          YamlText.flow(
              INDENT,
              "tables: [",
              chosen.stream().map(this::nameOf).map(YamlText::scalar).toList(),
              "]"));
    }
    explanations().forEach(line -> lines.add(YamlText.comment(INDENT, line)));
    String unlogged =
        chosen.stream()
            .flatMap(
                table ->
                    table.columns().stream()
                        .filter(column -> !column.isLogged())
                        .map(column -> pattern(table.fullName() + "." + column.name())))
            .collect(joining(","));
    if (!unlogged.isEmpty()) {
      lines.add(YamlText.comment(INDENT, "The log lacks the values of these generated columns."));
      lines.add(INDENT + "properties: {column.exclude.list: " + YamlText.scalar(unlogged) + "}");
    }
    return lines;
  }

  /** Debezium reads a list of regular expressions, which it splits at commas. */
  private static String pattern(String name) {
    return name.codePoints()
        .mapToObj(
            c ->
                c == '.' || c == '_' || Character.isLetterOrDigit(c)
                    ? Character.toString(c)
                    : (c < 256 ? "\\x%02x" : "\\x{%x}").formatted(c))
        .collect(joining());
  }

  private List<String> explanations() {
    List<String> lines =
        new ArrayList<>(leftOut.subList(0, Math.min(leftOut.size(), MAX_EXPLAINED)));
    if (lines.size() < leftOut.size()) {
      lines.add(
          "%d more tables are left out. For a table's reason, run init with --table."
              .formatted(leftOut.size() - lines.size()));
    }
    return lines;
  }
}
