package io.cdcsink.search.internal.index;

import static java.util.stream.Collectors.joining;

import io.cdcsink.change.Row;
import io.cdcsink.search.internal.guard.StoredGuards;
import io.cdcsink.search.internal.server.JsonPath;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The server's description of a target.
 *
 * @param indices those behind the target's name, by their own names
 */
public record IndexDescription(String target, Row indices) {
  private static final Set<String> TIME_TYPES = Set.of("date", "date_nanos", "keyword", "text");

  private static final Set<Map<String, Object>> DYNAMIC_FIELDS =
      Set.of(
          Map.of("type", "long"),
          Map.of("type", "float"),
          Map.of("type", "boolean"),
          Map.of("type", "date"),
          Map.of("type", "date", "format", "yyyy/MM/dd HH:mm:ss||yyyy/MM/dd||epoch_millis"),
          Map.of("type", "object"),
          Map.of("type", "object", "enabled", false));

  /** A restore over a closed index keeps its UUID, and gives it a new history. */
  public static String generationOf(@Nullable Object index) {
    Object settings = JsonPath.at(index, "settings", "index");
    return JsonPath.at(settings, "uuid")
        + Objects.toString(JsonPath.at(settings, "history", "uuid"), "");
  }

  public String generation() {
    return indices.toMap().values().stream()
        .map(IndexDescription::generationOf)
        .sorted()
        .collect(joining(","));
  }

  /** From the only index, whose name an alias does not tell. */
  public @Nullable Object at(String... path) {
    return JsonPath.at(indices.toMap().values().stream().findFirst().orElse(null), path);
  }

  /** Whether the field is a date or a text, or can still be added. */
  boolean takesTimeIn(String field) {
    Object type = at("mappings", "properties", field, "type");
    return at("mappings", "properties", field) == null
        ? !"strict".equals(at("mappings", "dynamic"))
        : TIME_TYPES.contains(String.valueOf(type));
  }

  /** Whether the sink would lose nothing of the user's by creating it again. */
  public boolean canBeCreatedAgain() {
    return indices.columns().contains(target)
        && (at("mappings", "_meta", "cdcsink") != null || isPlain());
  }

  /** Whether the index looks as if a write to a missing index had created it. */
  public boolean looksAutoCreated() {
    return indices.columns().contains(target)
        && isPlain()
        && at("mappings", "properties", StoredGuards.FIELD, "enabled") == null;
  }

  /** Release 0.1.0 left no sign in the indices that it created, but left them all like this. */
  private boolean isPlain() {
    return isDynamic(at("mappings"))
        && "1".equals(at("settings", "index", "number_of_shards"))
        && Stream.of("analysis", "sort", "similarity", "default_pipeline", "final_pipeline")
            .allMatch(setting -> at("settings", "index", setting) == null);
  }

  private static boolean isDynamic(@Nullable Object definition) {
    if (!(definition instanceof Map<?, ?> field) || field.isEmpty()) {
      return true;
    } else if (field.get("properties") instanceof Map<?, ?> properties) {
      return field.size() == 1
          && properties.values().stream().allMatch(IndexDescription::isDynamic);
    } else if ("text".equals(field.get("type"))) {
      return field.size() == 2
          && field.get("fields") instanceof Map<?, ?> subfields
          && subfields.size() == 1
          && "256".equals(String.valueOf(JsonPath.at(subfields, "keyword", "ignore_above")));
    }
    return DYNAMIC_FIELDS.contains(field);
  }
}
