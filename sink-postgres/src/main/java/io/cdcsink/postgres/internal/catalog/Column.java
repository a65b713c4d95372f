package io.cdcsink.postgres.internal.catalog;

import io.cdcsink.change.ColumnType;
import io.cdcsink.change.ColumnType.Kind;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.postgres.internal.Sql;
import io.r2dbc.spi.Readable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A column of a target.
 *
 * @param index its place in {@link TargetTable#columns()}
 * @param cast turns text into its type. It has no length and is no domain, since an explicit cast
 *     would cut a long value short where an assignment refuses it
 * @param exactCast to its type with its length or precision, as a stored value has it
 * @param scalar the name of the type that lies under its domains and arrays
 * @param spelling that type as SQL spells it, with its length or precision
 * @param size that length or precision; -1 if it has none
 * @param delimiter between the items of an array of that type
 * @param type how the stream encodes that type; null if the stream has no special form for it
 * @param required NOT NULL, itself or by its domain
 * @param generated computed by the server, so never written
 * @param fixed an identity that takes our value in an insert, but cannot be updated
 */
public record Column(
    int index,
    String name,
    String cast,
    String exactCast,
    String scalar,
    String spelling,
    int size,
    String delimiter,
    @Nullable ColumnType type,
    boolean isArray,
    boolean required,
    boolean generated,
    boolean fixed) {
  private static final Pattern SIZE = Pattern.compile("\\((\\d+)");

  /** Reads a row of {@link Catalog}'s query. */
  static Column read(Readable row) {
    String scalar = Sql.text(row, "scalar");
    boolean isArray = Sql.flag(row, "is_array");
    String spelling = Sql.text(row, "spelling");
    ColumnType type = typeOf(scalar, spelling);
    Matcher size = SIZE.matcher(spelling);
    return new Column(
        Sql.integer(row, "index"),
        Sql.text(row, "name"),
        intermediateCast(scalar, isArray ? "[]" : "") + "::" + Sql.text(row, "base"),
        "::" + spelling + (isArray ? "[]" : ""),
        scalar,
        spelling,
        size.find() ? Integer.parseInt(size.group(1)) : -1,
        Sql.text(row, "delimiter"),
        type != null && isArray ? type.asArray() : type,
        isArray,
        Sql.flag(row, "required"),
        Sql.flag(row, "generated"),
        Sql.flag(row, "fixed"));
  }

  private static String intermediateCast(String scalar, String brackets) {
    return switch (scalar) {
      case "money" -> "::numeric" + brackets; // money's own syntax depends on the locale
      case "timestamp" -> "::timestamptz" + brackets; // or an offset would be dropped, not applied
      default -> "";
    };
  }

  private static @Nullable ColumnType typeOf(String scalar, String spelling) {
    try {
      return ColumnType.parse(
          switch (scalar) {
            case "money" -> "decimal(19,2)";
            case "interval" -> "interval"; // in microseconds, whatever its fields and precision
            case "bpchar", "varchar", "citext", "name" -> "text";
            default -> spelling;
          });
    } catch (IllegalArgumentException hasOnlyATextForm) {
      return null;
    }
  }

  public String quoted() {
    return Sql.quote(name);
  }

  /** The refusal of a value. {@code why} follows "which", and must not quote the value. */
  public BadChangeException refusal(String why) {
    return new BadChangeException("column %s is %s, which %s".formatted(name, spelling, why));
  }

  public Kind kind() {
    return type == null ? Kind.TEXT : type.kind();
  }
}
