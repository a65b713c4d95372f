package io.cdcsink.search.internal.mapping;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.failure.SetupException;
import io.cdcsink.search.internal.server.JsonPath;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An index's mapping as it was read. Immutable.
 *
 * <p>It is <i>flat</i> if it has {@code subobjects: false}. Then {@code a} and {@code a.b} are two
 * fields, so a value may be an object in one row and a scalar in the next.
 */
public final class Mapping {
  /** The member of a document that holds what is the sink's own. */
  public static final String OWN_FIELD = "_cdc";

  static final String MARK = "cdcsink";
  private static final int FORMAT = 1;

  private final Map<?, ?> json;
  private final boolean managed;
  private final Map<String, Field> fields = new HashMap<>();
  private final Map<String, Object> objects = new HashMap<>();
  private final Set<String> names = new HashSet<>();
  private final Map<String, Integer> fieldsByColumn = new HashMap<>();
  private int size;

  /**
   * Reads the "mappings" of an index or a template.
   *
   * @throws SetupException if a newer release wrote it
   */
  public Mapping(String index, @Nullable Object mappings) {
    json = object(mappings);
    if (mark("format") > FORMAT) {
      throw new SetupException(
          "the mapping of index %s has format %d, and this release reads up to %d. Upgrade cdcsink"
              .formatted(index, mark("format"), FORMAT));
    }
    managed = mark("format") > 0 && (revision() > 0 || !hasRulesForNewFields());
    if (managed) {
      properties().forEach((path, definition) -> add(path.toString(), object(definition)));
      object(json.get("runtime")).keySet().forEach(path -> names.add(path.toString()));
    }
  }

  private void add(String path, Map<?, ?> definition) {
    size++;
    names.add(path);
    object(definition.get("fields")).keySet().forEach(sub -> names.add(path + "." + sub));
    fieldsByColumn.merge(columnOf(path), 1, Integer::sum);
    Object type = requireNonNullElse(definition.get("type"), "object");
    if ((type.equals("object") || type.equals("nested"))
        && (!definition.containsKey("enabled") || isJsonColumn(path))) {
      objects.put(path, type);
      object(definition.get("properties"))
          .forEach((name, inner) -> add(path + "." + name, object(inner)));
    }
    Field field = Field.read(definition);
    if (field != null) {
      fields.put(path, field);
    }
  }

  /** The mapping that a new index starts with, which marks the index as managed by the sink. */
  public static Map<String, Object> flat() {
    return Map.of("_meta", Map.of(MARK, Map.of("format", FORMAT)), "subobjects", false);
  }

  /** The same for an index that has objects, of which these paths are nested. */
  public static Map<String, Object> withObjects(List<String> nested) {
    return withObjects(nested, new HashMap<>());
  }

  /** Like {@link #withObjects(List)}, for an index that searches JSON through {@link JsonKeys}. */
  public static Map<String, Object> withJsonKeys(List<String> nested) {
    return withObjects(
        nested, new HashMap<>(Map.of(OWN_FIELD, Map.of("type", "object", "dynamic", false))));
  }

  private static Map<String, Object> withObjects(
      List<String> nested, Map<String, Object> properties) {
    for (String path : nested) {
      int dot = path.lastIndexOf('.');
      String parent = dot < 0 ? "" : path.substring(0, dot);
      propertiesAt(parent, properties, nested::contains)
          .putIfAbsent(path.substring(dot + 1), newObject(true));
    }
    return Map.of("_meta", Map.of(MARK, Map.of("format", FORMAT)), "properties", properties);
  }

  /** The properties of the object at a path within a request, which gains that object. */
  @SuppressWarnings("unchecked") // as newObject makes them
  static Map<String, Object> propertiesAt(
      String path, Map<String, Object> top, Predicate<String> isNested) {
    if (path.isEmpty()) {
      return top;
    }
    int dot = path.lastIndexOf('.');
    Object object =
        propertiesAt(dot < 0 ? "" : path.substring(0, dot), top, isNested)
            .computeIfAbsent(path.substring(dot + 1), name -> newObject(isNested.test(path)));
    return (Map<String, Object>) object(object(object).get("properties"));
  }

  private static Map<String, Object> newObject(boolean nested) {
    return Map.of(
        "type", nested ? "nested" : "object", "properties", new HashMap<String, Object>());
  }

  /** Whether the index was created {@link #withJsonKeys}. */
  public boolean hasJsonKeys() {
    Map<?, ?> own = object(properties().get(OWN_FIELD));
    return managed && own.containsKey("dynamic") && !own.containsKey("enabled");
  }

  /** Whether objects in this column are searched through {@link JsonKeys}, or are going to be. */
  public boolean copiesKeysOf(String column) {
    return hasJsonKeys() && (isJsonColumn(column) || !(has(column) || column.contains(".")));
  }

  /** The columns that are mapped for {@link JsonKeys}. */
  public Set<?> jsonColumns() {
    return object(JsonPath.at(properties(), OWN_FIELD, "properties", JsonKeys.MEMBER, "properties"))
        .keySet();
  }

  private boolean isJsonColumn(String path) {
    return jsonColumns().contains(path);
  }

  boolean isNested(String path) {
    return "nested".equals(objects.get(path));
  }

  /** Whether fields can be mapped below this path, in a mapping that is not flat. */
  boolean canHoldFields(String path) {
    return objects.containsKey(path) || !names.contains(path);
  }

  /** Whether the sink maps its new fields: it created the index, and no template says how to. */
  public boolean isManaged() {
    return managed;
  }

  public boolean isFlat() {
    return String.valueOf(json.get("subobjects")).equals("false");
  }

  /** Whether being flat would change nothing that this template's mapping says. */
  public boolean canBeFlat() {
    return !hasRulesForNewFields()
        && !json.containsKey("subobjects")
        && properties().values().stream()
            .map(definition -> object(definition).get("type"))
            .noneMatch(type -> type == null || type.equals("object") || type.equals("nested"));
  }

  private boolean hasRulesForNewFields() {
    return (json.containsKey("dynamic") && !json.get("dynamic").toString().equals("true"))
        || Stream.of(
                "dynamic_templates", "dynamic_date_formats", "date_detection", "numeric_detection")
            .anyMatch(json::containsKey);
  }

  /** How often the sink has updated it. */
  public int revision() {
    // The server's own update for a dynamic field can put an older _meta back.
    Object locks = JsonPath.at(properties(), OWN_FIELD, "properties", "revision", "properties");
    return Math.max(mark("revision"), object(locks).size());
  }

  /** An update replaces {@code _meta} whole, so this keeps what others have put there. */
  Map<Object, Object> nextMeta() {
    Map<Object, Object> meta = new HashMap<>(object(json.get("_meta")));
    meta.put(MARK, Map.of("format", FORMAT, "revision", revision() + 1));
    return meta;
  }

  /** Null unless the sink has mapped it. */
  @Nullable Field field(String path) {
    return fields.get(path);
  }

  /** Whether any field or sub-field has this name. */
  boolean has(String path) {
    return names.contains(path);
  }

  /** Whether the path lies within a field that the user mapped, such as a flattened field. */
  boolean isInForeignField(String path) {
    for (int dot = path.indexOf('.'); dot >= 0; dot = path.indexOf('.', dot + 1)) {
      String parent = path.substring(0, dot);
      if (hasProperty(parent) && !fields.containsKey(parent) && !objects.containsKey(parent)) {
        return true;
      }
    }
    return false;
  }

  boolean hasProperty(String path) {
    return properties().containsKey(path);
  }

  int size() {
    return size;
  }

  int fieldsIn(String column) {
    return fieldsByColumn.getOrDefault(column, 0);
  }

  static String columnOf(String path) {
    int dot = path.indexOf('.');
    return dot < 0 ? path : path.substring(0, dot);
  }

  private Map<?, ?> properties() {
    return object(json.get("properties"));
  }

  private int mark(String name) {
    return object(object(json.get("_meta")).get(MARK)).get(name) instanceof Number number
        ? number.intValue()
        : 0;
  }

  static Map<?, ?> object(@Nullable Object json) {
    return json instanceof Map<?, ?> object ? object : Map.of();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Mapping that && json.equals(that.json);
  }

  @Override
  public int hashCode() {
    return json.hashCode();
  }
}
