package io.cdcsink.search.internal.mapping;

import io.cdcsink.change.ColumnType;
import io.cdcsink.failure.SetupException;
import io.cdcsink.search.internal.server.Product;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The fields that a managed mapping lacks for some rows. Not thread-safe. */
public final class MappingUpdate {
  /** For the index's own limit: room for the most fields, their sub-fields and a wide table. */
  public static final int TOTAL_FIELDS_LIMIT = 25_000;

  // JSON can have new keys without end, and each field costs the whole cluster memory.
  private static final int MAX_FIELDS_IN_COLUMN = 1_000;
  private static final int MAX_UNTYPED_FIELDS = 5_000;
  static final int MAX_PATH_LENGTH = 1_000;

  // Keeps the first value of a key in an object from making its field a long or a float.
  private static final List<?> NUMBERS_AS_DOUBLES =
      Stream.of("long", "double")
          .map(
              type ->
                  Map.of(
                      "cdcsink_" + type,
                      Map.of(
                          "match_mapping_type",
                          type,
                          "mapping",
                          Map.of(
                              "type",
                              "double",
                              "ignore_malformed",
                              true,
                              "fields",
                              Map.of("keyword", FieldType.KEYWORD.indexed(Product.OPENSEARCH))))))
          .toList();

  private final Product product;
  private final String index;
  private final Mapping mapping;
  private final boolean flat;
  private final Map<String, Field> changed = new HashMap<>();
  private final Map<String, Integer> addedByColumn = new HashMap<>();
  private final Set<String> joinedRows = new HashSet<>();
  private final Set<String> jsonColumns = new HashSet<>();
  private final Set<String> newObjects = new HashSet<>();
  private final Set<String> partlyIndexed = new TreeSet<>();

  public MappingUpdate(Product product, String index, Mapping mapping) {
    this.product = product;
    this.index = index;
    this.mapping = mapping;
    flat = mapping.isFlat();
  }

  /**
   * Makes room for the cells' values.
   *
   * @throws SetupException if a column has a type for which its field would give wrong answers
   */
  public void add(Cells cells) {
    var visitor =
        new Contents.Visitor() {
          @Override
          public void visit(String path, Content content, @Nullable ColumnType type) {
            if (!jsonColumns.isEmpty() && jsonColumns.contains(Mapping.columnOf(path))) {
              addKey(path, content);
            } else if (flat || isColumn(path)) { // the keys of other JSON are left to the server
              add(path, content, type);
            }
          }

          @Override
          public void joinedRow(String path) {
            if (!flat && isColumn(path) && mapping.canHoldFields(path)) {
              joinedRows.add(path);
            }
          }
        };
    for (Cells.Cell cell : cells.all()) {
      if (mapping.copiesKeysOf(cell.column())
          && (mapping.has(cell.column()) || JsonKeys.hasObject(cell.value()))) {
        jsonColumns.add(cell.column());
      }
    }
    for (Cells.Cell cell : cells.all()) {
      Contents.visit(cell.column(), cell.value(), cell.type(), visitor);
    }
  }

  /** Whether the path is a column of the row, or of a row that is joined to it. */
  private boolean isColumn(String path) {
    int dot = path.lastIndexOf('.');
    return dot < 0 || joinedRows.contains(path.substring(0, dot));
  }

  /** A path is a field or an object, whichever came first. Other values there are only stored. */
  private void addKey(String path, Content content) {
    if (content == Content.OBJECTS) {
      return;
    }
    boolean fits = isField(path) || (JsonKeys.canBeField(path) && isFree(path));
    if (fits) {
      add(path, JsonKeys.widened(content), null);
    } else {
      partlyIndexed.add(Mapping.columnOf(path));
    }
    if (changed.containsKey(path)) {
      parentsOf(path).forEach(newObjects::add);
    }
  }

  private boolean isField(String path) {
    return changed.containsKey(path) || mapping.field(path) != null;
  }

  private boolean isFree(String path) {
    return !mapping.has(path)
        && !newObjects.contains(path)
        && parentsOf(path).noneMatch(this::isField);
  }

  private static Stream<String> parentsOf(String path) {
    return IntStream.range(0, path.length())
        .filter(at -> path.charAt(at) == '.')
        .mapToObj(dot -> path.substring(0, dot));
  }

  private void add(String path, Content content, @Nullable ColumnType type) {
    Field old = changed.containsKey(path) ? changed.get(path) : mapping.field(path);
    if (old == null) {
      if (admits(path, content, type)) {
        addedByColumn.merge(Mapping.columnOf(path), 1, Integer::sum);
        changed.put(path, withFreeNames(path, Field.of(content)));
      }
    } else if (old.holds() != content) {
      // A keyword holds any text, and a sub-field then finds the words in it.
      boolean isText = old.holds() == Content.CODE && content == Content.TEXT;
      if (type != null && !old.canHold(content) && !isText) {
        throw retyped(path, old, "the type " + type);
      }
      Field next = old.with(content);
      if (!next.equals(old)) {
        next = withFreeNames(path, mapping.has(path) ? next : next.retyped());
      }
      if (product == Product.OPENSEARCH && next.runtimeType() == FieldType.DOUBLE) {
        // With no runtime field to answer in its place, the field would cut the fractions off.
        throw retyped(path, old, type == null ? "fractions" : "the type " + type);
      }
      if (!next.equals(old)) {
        changed.put(path, next);
      }
    }
  }

  private boolean admits(String path, Content content, @Nullable ColumnType type) {
    if (!flat && content == Content.OBJECTS) {
      return false;
    }
    if ((mapping.has(path) && !isSubField(path)) || mapping.isInForeignField(path)) {
      return false;
    }
    String column = Mapping.columnOf(path);
    boolean hasRoom =
        type != null
            || (mapping.fieldsIn(column) + addedByColumn.getOrDefault(column, 0)
                    < MAX_FIELDS_IN_COLUMN
                && mapping.size() + changed.size() < MAX_UNTYPED_FIELDS
                && path.length() <= MAX_PATH_LENGTH);
    if (hasRoom && !isSubField(path)) {
      return true;
    }
    partlyIndexed.add(column);
    return false;
  }

  private boolean isSubField(String path) {
    int dot = path.lastIndexOf('.');
    String parent = dot < 0 ? null : path.substring(0, dot);
    Field field = parent == null ? null : changed.getOrDefault(parent, mapping.field(parent));
    return field != null
        && field.subFields().stream().anyMatch(sub -> path.endsWith("." + sub.subField));
  }

  /** A JSON key can have taken a sub-field's name. */
  private Field withFreeNames(String path, Field field) {
    return field.withoutSubFields(
        sub -> {
          String name = path + "." + sub.subField;
          return changed.containsKey(name) || mapping.hasProperty(name);
        });
  }

  private SetupException retyped(String column, Field field, String holds) {
    return new SetupException(
        ("column %s has %s, but index %s maps it as %s, so searches of it would be wrong. Rename the"
                + " column for this sink, or create a new index with a mapping for it, and fill that one")
            .formatted(column, holds, index, field.type()));
  }

  /** A new index always needs one update, which turns its dynamic mapping off. */
  public boolean isNeeded() {
    return !changed.isEmpty()
        || mapping.revision() == 0
        || !mapping.jsonColumns().containsAll(jsonColumns);
  }

  /** The columns with values for which there is no field, nor room for one. */
  public Set<String> partlyIndexedColumns() {
    return partlyIndexed;
  }

  /** The columns in which a runtime field is to answer from this update on. */
  public Set<String> runtimeColumns() {
    Set<String> columns = new TreeSet<>();
    runtime()
        .forEach(
            (path, definition) -> {
              if (definition != null && product == Product.ELASTICSEARCH) {
                columns.add(Mapping.columnOf(path));
              }
            });
    return columns;
  }

  /** The body of the request. It is refused if another writer has made the same revision first. */
  public Map<String, Object> request() {
    Map<String, Object> properties = new HashMap<>();
    for (String column : jsonColumns) {
      properties.put(column, Map.of("enabled", false, "properties", new HashMap<String, Object>()));
    }
    changed.forEach(
        (path, field) -> {
          Field old = mapping.field(path);
          int dot = flat ? -1 : path.lastIndexOf('.');
          Mapping.propertiesAt(path.substring(0, Math.max(0, dot)), properties, mapping::isNested)
              .put(
                  path.substring(dot + 1),
                  field.definition(product, old == null ? Set.of() : old.subFields()));
          properties.putAll(flat ? InfiniteDates.propertyFor(path, field) : Map.of());
        });
    // Mappings have no conditional update, but a field's null_value cannot be changed.
    String revision = "revision." + (mapping.revision() + 1);
    Map<String, Object> lock = unindexed(Map.of("null_value", UUID.randomUUID().toString()));
    Map<String, Object> request =
        new HashMap<>(Map.of("_meta", mapping.nextMeta(), "properties", properties));
    if (product == Product.ELASTICSEARCH) {
      properties.put(Mapping.OWN_FIELD + "." + revision, lock);
      request.put("runtime", runtime());
    } else {
      properties.put(
          Mapping.OWN_FIELD,
          mapping.hasJsonKeys()
              ? Map.of("properties", Map.of(revision, lock, JsonKeys.MEMBER, keyCopies()))
              : Map.of("enabled", false, "properties", Map.of(revision, lock)));
      if (mapping.revision() == 0) {
        request.putAll(Map.of("date_detection", false, "dynamic_templates", NUMBERS_AS_DOUBLES));
      }
    }
    if (flat) {
      properties.put(Mapping.OWN_FIELD, unindexed(Map.of()));
      request.putAll(Map.of("subobjects", false, "dynamic", false));
    }
    return request;
  }

  /** The definition of {@link JsonKeys#MEMBER}, which copies each flat name to its field. */
  private Map<String, Object> keyCopies() {
    Map<String, Object> columns = new HashMap<>();
    for (String column : jsonColumns) {
      Map<String, Object> copies = Mapping.propertiesAt(column, columns, path -> false);
      changed.keySet().stream()
          .filter(path -> Mapping.columnOf(path).equals(column))
          .forEach(path -> copies.put(JsonKeys.flatName(path), unindexed(Map.of("copy_to", path))));
    }
    return Map.of("type", "object", "properties", columns);
  }

  /** The runtime fields that change. A null removes one. */
  private Map<String, @Nullable Object> runtime() {
    Map<String, @Nullable Object> runtime = new HashMap<>();
    changed.forEach(
        (path, field) -> {
          Field old = mapping.field(path);
          FieldType type = field.runtimeType();
          if (!Objects.equals(type, old == null ? null : old.runtimeType())) {
            runtime.put(path, type == null ? null : type.runtime());
          }
        });
    return runtime;
  }

  static Map<String, Object> unindexed(Map<String, Object> parameters) {
    Map<String, Object> definition = new HashMap<>(parameters);
    definition.putAll(Map.of("type", "keyword", "index", false, "doc_values", false));
    return definition;
  }
}
