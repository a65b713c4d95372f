package io.cdcsink.postgres;

import io.cdcsink.change.ColumnType;
import io.cdcsink.change.ColumnType.Kind;
import io.cdcsink.postgres.internal.Sql;
import io.r2dbc.spi.Readable;
import org.jspecify.annotations.Nullable;

/**
 * A column of a target.
 *
 * @param index its place in {@link TargetTable#columns()}
 * @param cast turns text into its type. It has no length and is no domain, since an explicit cast
 *     would cut a long value short where an assignment refuses it
 * @param exactCast to its type with its length or precision, as a stored value has it
 * @param scalar the name of the type that lies under its domains and arrays
 * @param type how the stream encodes that type; null if the stream has no special form for it
 * @param generated computed by the server, so never written
 * @param fixed an identity that takes our value in an insert, but cannot be updated
 */
record Column(
    int index,
    String name,
    String cast,
    String exactCast,
    String scalar,
    @Nullable ColumnType type,
    boolean isArray,
    boolean generated,
    boolean fixed) {

  /** Reads a row of {@link Catalog}'s query. */
  static Column read(Readable row) {
    String scalar = Sql.text(row, "scalar");
    boolean isArray = Sql.flag(row, "is_array");
    ColumnType type = typeOf(scalar, Sql.text(row, "spelling"));
    return new Column(
        Sql.integer(row, "index"),
        Sql.text(row, "name"),
        detour(scalar, isArray ? "[]" : "") + "::" + Sql.text(row, "base"),
        "::" + Sql.text(row, "spelling") + (isArray ? "[]" : ""),
        scalar,
        type != null && isArray ? type.asArray() : type,
        isArray,
        Sql.flag(row, "generated"),
        Sql.flag(row, "fixed"));
  }

  private static String detour(String scalar, String brackets) {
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
            default -> spelling;
          });
    } catch (IllegalArgumentException hasOnlyATextForm) {
      return null;
    }
  }

  String quoted() {
    return Sql.quote(name);
  }

  Kind kind() {
    return type == null ? Kind.TEXT : type.kind();
  }
}
