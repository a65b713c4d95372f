package io.cdcsink.internal.shared;

import io.cdcsink.change.Key;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.failure.BadChangeException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A parsed template for a name, such as "{table}:{id}". Immutable. */
public final class Template {
  private static final Pattern TOKEN = Pattern.compile("\\{\\{|}}|\\{([^{}]*)}|[^{}]+|[{}]");
  private static final String KEY_COLUMN = "key.";
  private static final String ROW_COLUMN = "row.";

  private final String template;
  private final List<Part> parts = new ArrayList<>();
  private final List<String> tokens = new ArrayList<>();
  private final List<String> rowColumns = new ArrayList<>();
  private final boolean allowsRowColumns;

  private interface Part {
    String fill(Table table, Key key, Row row);
  }

  /** A template of a change's table and key. */
  public static Template of(String template) {
    return new Template(template, false);
  }

  /** A template that may also hold {row.COLUMN}. */
  public static Template withRowColumns(String template) {
    return new Template(template, true);
  }

  private Template(String template, boolean allowsRowColumns) {
    this.allowsRowColumns = allowsRowColumns;
    this.template = template;
    for (Matcher token = TOKEN.matcher(template); token.find(); ) {
      parts.add(token.group(1) == null ? literal(token.group()) : placeholder(token.group(1)));
      tokens.add(token.group());
    }
    if (parts.isEmpty()) {
      throw new IllegalArgumentException("A template cannot be empty");
    }
  }

  private Part literal(String text) {
    if (text.equals("{") || text.equals("}")) {
      throw new IllegalArgumentException(
          "Template '" + template + "' has an unmatched brace. Write {{ or }} for a brace itself");
    }
    String literal = text.equals("{{") || text.equals("}}") ? text.substring(1) : text;
    return (table, key, row) -> literal;
  }

  private Part placeholder(String name) {
    if (name.startsWith(KEY_COLUMN)) {
      String column = name.substring(KEY_COLUMN.length());
      return (table, key, row) -> known(key.columns().text(column), name, table);
    }
    if (allowsRowColumns && name.startsWith(ROW_COLUMN) && !name.equals(ROW_COLUMN)) {
      String column = name.substring(ROW_COLUMN.length());
      rowColumns.add(column);
      return (table, key, row) -> known(row.text(column), name, table);
    }
    return switch (name) {
      case "origin" -> (table, key, row) -> known(emptyToNull(table.origin()), name, table);
      case "database" -> (table, key, row) -> known(emptyToNull(table.database()), name, table);
      case "schema" -> (table, key, row) -> known(emptyToNull(table.schema()), name, table);
      case "table" -> (table, key, row) -> table.name();
      case "id" -> (table, key, row) -> known(key.isNone() ? null : key.id(), name, table);
      default ->
          throw new IllegalArgumentException(
              "Template '%s' has an unknown {%s}. Use {origin}, {database}, {schema}, {table}, {id} or {key.COLUMN}%s"
                  .formatted(template, name, allowsRowColumns ? ". A column is {row.COLUMN}" : ""));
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

  /** The columns that {row.COLUMN} names. */
  public List<String> rowColumns() {
    return List.copyOf(rowColumns);
  }

  public String fill(Table table, Key key, Row row) {
    if (parts.size() == 1) {
      return parts.get(0).fill(table, key, row);
    }
    var name = new StringBuilder();
    parts.forEach(part -> name.append(part.fill(table, key, row)));
    return name.toString();
  }

  /** The template with all that the table decides filled in. */
  public String describe(Table table) {
    var text = new StringBuilder();
    for (int i = 0; i < parts.size(); i++) {
      try {
        text.append(parts.get(i).fill(table, Key.none(), Row.empty()));
      } catch (BadChangeException needsAKey) {
        text.append(tokens.get(i));
      }
    }
    return text.toString();
  }
}
