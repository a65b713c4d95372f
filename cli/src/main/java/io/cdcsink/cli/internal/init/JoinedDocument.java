package io.cdcsink.cli.internal.init;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.cdcsink.database.internal.outline.Outline.Reference;
import io.cdcsink.database.internal.outline.Outline.TableOutline;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Suggests one joined document, around the table that foreign keys tie most to others. */
final class JoinedDocument {
  private static final int MAX_JOINS_OF_A_KIND = 3;

  private final ChosenTables tables;
  private final Map<String, TableOutline> byName = new HashMap<>();
  private final Map<String, List<Child>> children = new HashMap<>();
  private final List<String> yaml = new ArrayList<>();

  private record Child(TableOutline table, Reference reference) {}

  JoinedDocument(ChosenTables tables) {
    this.tables = tables;
    tables.all().forEach(table -> byName.put(table.fullName(), table));
    for (TableOutline table : tables.all()) {
      for (Reference reference : parents(table)) {
        if (!reference.parent().equals(table.fullName())) {
          children
              .computeIfAbsent(reference.parent(), parent -> new ArrayList<>())
              .add(new Child(table, reference));
        }
      }
    }
  }

  private List<Reference> parents(TableOutline table) {
    return table.references().stream().filter(each -> byName.containsKey(each.parent())).toList();
  }

  private List<Child> children(TableOutline table) {
    return children.getOrDefault(table.fullName(), List.of());
  }

  private Optional<TableOutline> root() {
    // A table with no parent, such as countries, would gather a large part of the database.
    return tables.all().stream()
        .filter(table -> !parents(table).isEmpty())
        .max(
            Comparator.comparingInt((TableOutline table) -> children(table).size())
                .thenComparingInt(table -> parents(table).size()));
  }

  /** Empty if no table has a foreign key. */
  Optional<String> name() {
    return root()
        .map(
            root ->
                YamlText.unused(
                    YamlText.slug(root.name()) + "_joined",
                    taken ->
                        tables.all().stream()
                            .anyMatch(table -> table.name().equalsIgnoreCase(taken))));
  }

  List<String> suggestion() {
    TableOutline root = root().orElse(null);
    if (root == null) {
      return List.of();
    }
    String name = name().orElseThrow();
    yaml.clear();
    yaml.addAll(List.of("documents:", "  " + name + ":", "    root: " + nameOf(root), "    with:"));
    Set<String> fields = columnsOf(root);
    addParents("      ", parents(root), fields);
    children(root).stream().limit(MAX_JOINS_OF_A_KIND).forEach(child -> addChild(child, fields));
    return YamlText.suggestion(
        List.of(
            "Foreign keys suggest this document, which follows a change to any of its tables.",
            "Uncomment it, and each sink also gets the table " + name + ".",
            "If the pipeline has run before, then run: cdcsink backfill FILE --sink document-state"),
        yaml);
  }

  private void addParents(String indent, List<Reference> references, Set<String> fields) {
    for (Reference reference : references.stream().limit(MAX_JOINS_OF_A_KIND).toList()) {
      TableOutline parent = requireNonNull(byName.get(reference.parent()));
      String column = reference.columns().keySet().iterator().next();
      boolean namesParent = reference.columns().size() == 1 && column.matches(".+(_id|Id|_ID)");
      yaml.add(
          "%s%s: {table: %s, join: %s}"
              .formatted(
                  indent,
                  field(
                      namesParent ? column.replaceFirst("(_id|Id|_ID)$", "") : parent.name(),
                      fields),
                  nameOf(parent),
                  join(reference.columns().entrySet().stream())));
    }
  }

  private void addChild(Child child, Set<String> fields) {
    yaml.add("      " + field(child.table.name(), fields) + ":");
    yaml.add("        table: " + nameOf(child.table));
    yaml.add(
        "        join: "
            + join(
                child.reference.columns().entrySet().stream()
                    .map(pair -> Map.entry(pair.getValue(), pair.getKey()))));
    yaml.add("        many: true");
    List<Reference> others =
        parents(child.table).stream().filter(each -> !each.equals(child.reference)).toList();
    if (!others.isEmpty()) {
      yaml.add("        with:");
      addParents("          ", others, columnsOf(child.table));
    }
  }

  private static Set<String> columnsOf(TableOutline table) {
    return new HashSet<>(
        table.columns().stream().map(column -> YamlText.slug(column.name())).toList());
  }

  private static String field(String wanted, Set<String> taken) {
    return YamlText.scalar(YamlText.unused(YamlText.slug(wanted), name -> !taken.add(name)));
  }

  private static String join(Stream<Map.Entry<String, String>> pairs) {
    return pairs
        .map(pair -> YamlText.scalar(pair.getKey()) + ": " + YamlText.scalar(pair.getValue()))
        .collect(joining(", ", "{", "}"));
  }

  private String nameOf(TableOutline table) {
    return YamlText.scalar(tables.nameOf(table));
  }
}
