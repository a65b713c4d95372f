package io.cdcsink.search.internal.mapping;

import static java.util.stream.Collectors.toMap;

import io.cdcsink.search.internal.mapping.Content.Family;
import io.cdcsink.search.internal.server.Product;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A field that the sink has mapped. Elasticsearch never changes a field's type, so where that does
 * not suit what the field holds, a runtime field of the same name answers in its place.
 */
record Field(FieldType type, Content holds, Set<FieldType> subFields) {
  private static final Map<String, Field> BY_MARK =
      Stream.of(FieldType.values())
          .flatMap(
              type -> Stream.of(Content.values()).map(holds -> new Field(type, holds, Set.of())))
          .collect(toMap(Field::mark, field -> field));

  static Field of(Content content) {
    return new Field(content.indexedAs, content, Set.copyOf(content.subFields));
  }

  /** Null for a field that someone else has mapped, or has given another type in a copy. */
  static @Nullable Field read(Map<?, ?> definition) {
    Object mark = Mapping.object(definition.get("meta")).get(Mapping.MARK);
    Field marked = mark == null ? null : BY_MARK.get(mark);
    if (marked == null || !marked.type.toString().equals(definition.get("type"))) {
      return null;
    }
    Set<FieldType> subFields = EnumSet.allOf(FieldType.class);
    subFields.removeIf(sub -> !Mapping.object(definition.get("fields")).containsKey(sub.subField));
    return new Field(marked.type, marked.holds, subFields);
  }

  private String mark() {
    return holds.name().toLowerCase(Locale.ROOT) + " as " + type;
  }

  /** Whether a search of the field itself can be right for this content too. */
  boolean canHold(Content content) {
    return (content != Content.TEXT || type == FieldType.TEXT)
        && (holds.mixesWith(content)
            || (holds == Content.DATE_LIKE && content.family == Family.TEXT));
  }

  /** This field, made fit for more content. What it cannot hold is indexed in a sub-field. */
  Field with(Content content) {
    if (content.family == Family.ANY) {
      return with(holds.widerOf(content), content.subFields);
    } else if (canHold(content)) {
      return with(holds.widerOf(content), holds.widerOf(content).subFields);
    }
    return switch (content.family) {
      case NUMBER -> with(holds, List.of(FieldType.DOUBLE, FieldType.KEYWORD));
      case BOOLEAN -> with(holds, List.of(FieldType.BOOLEAN));
      default ->
          holds == Content.TEXT ? this : with(holds, List.of(FieldType.TEXT, FieldType.KEYWORD));
    };
  }

  private Field with(Content content, List<FieldType> more) {
    if (content == holds && subFields.containsAll(more)) {
      return this;
    }
    Set<FieldType> all = EnumSet.noneOf(FieldType.class);
    all.addAll(subFields);
    all.addAll(more);
    return new Field(type, content, all);
  }

  /** For a field that is not in the index yet, and so is still free to take any type. */
  Field retyped() {
    return new Field(holds.indexedAs, holds, subFields);
  }

  Field withoutSubFields(Predicate<FieldType> dropped) {
    return new Field(type, holds, Set.copyOf(subFields.stream().filter(dropped.negate()).toList()));
  }

  /** The type of the runtime field that answers for it; null if it needs none. */
  @Nullable FieldType runtimeType() {
    FieldType searchedAs = holds.family == Family.DATE ? FieldType.DATE : holds.indexedAs;
    return searchedAs == type || holds.family == Family.TEXT ? null : searchedAs;
  }

  /** Leaves out the sub-fields that the index has, which an update keeps. */
  Map<String, Object> definition(Product product, Set<FieldType> existing) {
    Map<String, Object> added = new HashMap<>();
    subFields.stream()
        .filter(sub -> !existing.contains(sub))
        .forEach(sub -> added.put(sub.subField, sub.indexed(product)));
    Map<String, Object> definition = type.indexed(product);
    definition.put("meta", Map.of(Mapping.MARK, mark()));
    definition.put("fields", added);
    return definition;
  }
}
