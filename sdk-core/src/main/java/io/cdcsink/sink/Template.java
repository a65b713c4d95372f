package io.cdcsink.sink;

import io.cdcsink.change.Key;
import io.cdcsink.change.Table;
import io.cdcsink.failure.BadChangeException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** See {@link Naming#template}. */
final class Template implements Naming {
  private static final Pattern TOKEN = Pattern.compile("\\{\\{|}}|\\{([^{}]*)}|[^{}]+|[{}]");
  private static final String KEY_COLUMN = "key.";

  private final String template;
  private final List<Naming> parts = new ArrayList<>();
  private final List<String> tokens = new ArrayList<>();

  Template(String template) {
    this.template = template;
    for (Matcher token = TOKEN.matcher(template); token.find(); ) {
      parts.add(token.group(1) == null ? literal(token.group()) : placeholder(token.group(1)));
      tokens.add(token.group());
    }
    if (parts.isEmpty()) {
      throw new IllegalArgumentException("A template cannot be empty");
    }
  }

  private Naming literal(String text) {
    if (text.equals("{") || text.equals("}")) {
      throw new IllegalArgumentException(
          "Template '" + template + "' has an unmatched brace. Write {{ or }} for a brace itself");
    }
    String literal = text.equals("{{") || text.equals("}}") ? text.substring(1) : text;
    return (table, key) -> literal;
  }

  private Naming placeholder(String name) {
    if (name.startsWith(KEY_COLUMN)) {
      String column = name.substring(KEY_COLUMN.length());
      return (table, key) -> known(key.columns().text(column), name, table);
    }
    return switch (name) {
      case "origin" -> (table, key) -> known(emptyToNull(table.origin()), name, table);
      case "database" -> (table, key) -> known(emptyToNull(table.database()), name, table);
      case "schema" -> (table, key) -> known(emptyToNull(table.schema()), name, table);
      case "table" -> (table, key) -> table.name();
      case "id" -> (table, key) -> known(key.isNone() ? null : key.id(), name, table);
      default ->
          throw new IllegalArgumentException(
              "Template '%s' has an unknown {%s}. Use {origin}, {database}, {schema}, {table}, {id} or {key.COLUMN}"
                  .formatted(template, name));
    };
  }

  private static @Nullable String emptyToNull(String part) {
    return part.isEmpty() ? null : part;
  }

  private String known(@Nullable String value, String name, Table table) {
    if (value == null) {
      throw new BadChangeException(
          "template '%s' needs {%s}, which this change to %s lacks"
              .formatted(template, name, table));
    }
    return value;
  }

  @Override
  public String name(Table table, Key key) {
    if (parts.size() == 1) {
      return parts.get(0).name(table, key);
    }
    var name = new StringBuilder();
    parts.forEach(part -> name.append(part.name(table, key)));
    return name.toString();
  }

  /** The template with all that the table decides filled in. */
  @Override
  public String describe(Table table) {
    var text = new StringBuilder();
    for (int i = 0; i < parts.size(); i++) {
      try {
        text.append(parts.get(i).name(table, Key.none()));
      } catch (BadChangeException needsAKey) {
        text.append(tokens.get(i));
      }
    }
    return text.toString();
  }
}
