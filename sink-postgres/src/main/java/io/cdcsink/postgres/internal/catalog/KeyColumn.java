package io.cdcsink.postgres.internal.catalog;

import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A column of a target's key. Values that its index holds to be equal have one canonical text.
 *
 * @param collation see {@link UniqueKey}
 * @param caseBlind see {@link UniqueKey}
 */
public record KeyColumn(Column column, String collation, String caseBlind) {
  private static final Pattern PADDED_INTEGER = Pattern.compile("^\\+?(-?)0*(?=\\d)");
  private static final Pattern UUID_GROUPS = Pattern.compile("(.{8})(.{4})(.{4})(.{4})(.{12})");

  /** Whether a stored value has one spelling, and we know its canonical text without asking. */
  public boolean isPlain() {
    return !column.isArray()
        && caseBlind.isEmpty()
        && switch (column.scalar()) {
          case "int2", "int4", "int8", "text", "varchar", "uuid" -> true;
          default -> false;
        };
  }

  /** The canonical text of a plain part. Any other stays as it is. */
  String normalized(String text) {
    if (column.isArray() || text.isEmpty()) {
      return text;
    }
    return switch (column.kind()) {
      case SMALLINT, INTEGER, BIGINT ->
          text.charAt(0) > '0'
              ? text.strip()
              : PADDED_INTEGER.matcher(text.strip()).replaceFirst("$1");
      case UUID -> uuid(text.toLowerCase(Locale.ROOT));
      default -> text;
    };
  }

  private static String uuid(String text) {
    if (text.length() == 36
        && text.charAt(8) == '-'
        && text.charAt(13) == '-'
        && text.charAt(18) == '-'
        && text.charAt(23) == '-') {
      return text;
    }
    Matcher groups = UUID_GROUPS.matcher(text.replaceAll("[-{}]", ""));
    return groups.matches() ? groups.replaceFirst("$1-$2-$3-$4-$5") : text;
  }

  /** SQL that compares this column of {@code t} with a typed value as the index does. */
  public String matches(String value) {
    return "t." + column.quoted() + " = " + collated(value);
  }

  /** SQL for the canonical text of a value that is given as text. */
  public String canonical(String text) {
    String value = text + column.cast();
    return column.isArray()
        ? "concat(array_dims(%1$s), ARRAY(SELECT %2$s FROM unnest(%1$s) item))"
            .formatted(value, canonicalItem("item"))
        : canonicalItem(value);
  }

  private String canonicalItem(String value) {
    String text =
        switch (column.scalar()) {
          case "citext" -> "lower(" + value + "::text COLLATE \"default\")";
          case "numeric", "money" ->
              "CASE WHEN scale(%1$s) > 0 THEN rtrim(rtrim(%1$s::text, '0'), '.') ELSE %1$s::text END"
                  .formatted(value + "::numeric");
          case "float4", "float8" -> "(" + value + " + 0::real)::text"; // or -0 would stay
          case "interval" -> "justify_interval(" + value + ")::text";
          default -> value + "::text";
        };
    // Such a collation has no canonical text, but its equal texts have equal hashes.
    return caseBlind.isEmpty()
        ? text
        : "concat(hashtextextended(%1$s, 1), '/', hashtextextended(%1$s, 2))"
            .formatted(collated(text));
  }

  private String collated(String value) {
    return collation.isEmpty() ? value : "(" + value + ") COLLATE " + collation;
  }

  /** Changes whenever the canonical texts may. */
  public String form() {
    if (!isPlain()) {
      return canonical("key") + caseBlind;
    }
    return column.scalar().startsWith("int")
        ? "integer"
        : column.kind().name().toLowerCase(Locale.ROOT);
  }
}
