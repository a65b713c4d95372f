package io.cdcsink.documents.internal.definition;

import io.cdcsink.change.Json;
import io.cdcsink.change.Table;
import io.cdcsink.internal.shared.FullNames;
import io.cdcsink.internal.shared.PerTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** All of a pipeline's documents, with their parts and indexes numbered. Immutable. */
public final class Definition {
  public static final int MAX_PARTS = 1_000;

  private final List<Part> roots = new ArrayList<>();
  private final List<Part> parts = new ArrayList<>();
  private final Map<List<Object>, Part.Index> indexes = new LinkedHashMap<>();
  private final PerTable<Uses> uses = new PerTable<>(this::findUses);
  private final String text;

  /** Where a source table appears, and the indexes that its rows are in. */
  public record Uses(List<Part> parts, List<Part.Index> indexes) {}

  public Definition(List<Shape> documents) {
    if (documents.isEmpty()) {
      throw new IllegalArgumentException("no document is defined");
    }
    byName(documents).forEach(document -> roots.add(add(document, null)));
    for (Part root : roots) {
      if (roots.stream().filter(other -> other.name.equals(root.name)).count() > 1) {
        throw new IllegalArgumentException("two documents are named " + root.name);
      }
      checkName(root.name, documents);
    }
    text = Json.of(parts.stream().map(Definition::describe).toList()).text();
  }

  /** Sinks would take a document for the source table of the same name. */
  public static void checkName(String document, List<Shape> shapes) {
    for (Shape shape : shapes) {
      if (FullNames.same(shape.tableName(), document)) {
        throw new IllegalArgumentException(
            ("document %s has the name of a source table. Name it otherwise, such as %1$s_search."
                    + " A sink's target can still be %1$s")
                .formatted(document));
      }
      checkName(document, shape.fields());
    }
  }

  /** So that moving a document within the file changes nothing. */
  private static List<Shape> byName(List<Shape> shapes) {
    return shapes.stream().sorted(Comparator.comparing(Shape::name)).toList();
  }

  private Part add(Shape shape, @Nullable Part parent) {
    if (parts.size() == MAX_PARTS) {
      throw new IllegalArgumentException(
          "documents can have at most " + MAX_PARTS + " joins in all");
    }
    var part = new Part(parts.size(), shape, parent, this::index);
    parts.add(part);
    shape.fields().forEach(field -> part.fields.add(add(field, part)));
    return part;
  }

  private Part.Index index(String table, List<String> columns) {
    int next = indexes.size();
    return indexes.computeIfAbsent(
        List.of(table, columns), key -> new Part.Index(next, table, columns));
  }

  private static List<@Nullable Object> describe(Part part) {
    Shape shape = part.shape;
    return Arrays.asList(
        part.parent == null ? -1 : part.parent.number,
        part.name,
        part.table,
        part.many,
        shape.parentColumns().bare(),
        shape.ownColumns().bare(),
        part.columns);
  }

  private Uses findUses(Table table) {
    return new Uses(
        parts.stream().filter(part -> table.isCalled(part.table)).toList(),
        indexes.values().stream().filter(index -> table.isCalled(index.table())).toList());
  }

  public Uses usesOf(Table table) {
    return uses.get(table);
  }

  public List<Part> roots() {
    return roots;
  }

  /** By their numbers. */
  public List<Part> parts() {
    return parts;
  }

  /** Differs whenever the documents or the numbers can. */
  public String text() {
    return text;
  }
}
