package io.cdcsink.differential.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/**
 * A database's types, read from the text files beside this class. Each line is {@code type | kind |
 * declared as | type in the copy | value ; value}, and its first value is an ordinary one.
 *
 * <p>In a value, {@code #} is any digit, {@code ^} any but zero, and {@code …} thousands of them.
 * In a key's value, {@code §} is the row's number, and {@code =} parts spellings of one key.
 */
public record TypeCatalog(List<SqlType> keys, List<SqlType> scalars, List<SqlType> arrays) {
  private static final List<Kind> COMMON =
      List.of(
          Kind.INTEGER,
          Kind.DECIMAL,
          Kind.DOUBLE,
          Kind.BYTES,
          Kind.DATE,
          Kind.TIMESTAMP,
          Kind.TIMESTAMPTZ);

  /** The types of "postgres" or "mariadb", with no arrays. */
  public static TypeCatalog of(String database) {
    return new TypeCatalog(
        read(database + "-keys.txt"), read(database + "-columns.txt"), List.of());
  }

  private static List<SqlType> read(String file) {
    try (InputStream in = requireNonNull(TypeCatalog.class.getResourceAsStream(file))) {
      return new String(in.readAllBytes(), UTF_8)
          .lines()
          .filter(line -> !line.startsWith("--"))
          .map(TypeCatalog::parse)
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static SqlType parse(String line) {
    List<String> fields = Stream.of(line.split("\\|", 5)).map(String::strip).toList();
    String sql = fields.get(0);
    return new SqlType(
        sql,
        Kind.valueOf(fields.get(1)),
        fields.get(2),
        fields.get(3).isEmpty() ? sql : fields.get(3),
        List.of(fields.get(4).split(" ; ", -1)),
        null);
  }

  /** With an array of each type. */
  public TypeCatalog withArrays() {
    return new TypeCatalog(
        keys,
        scalars,
        scalars.stream().filter(type -> !type.isArray()).map(SqlType::asArray).toList());
  }

  /** Less the samples that match, and the types that have none left. */
  public TypeCatalog without(BiPredicate<SqlType, String> lost) {
    List<SqlType> kept = without(scalars, lost);
    return new TypeCatalog(
        keys,
        kept,
        arrays.isEmpty()
            ? arrays
            : without(new TypeCatalog(keys, kept, arrays).withArrays().arrays, lost));
  }

  private static List<SqlType> without(List<SqlType> types, BiPredicate<SqlType, String> lost) {
    return types.stream()
        .map(type -> type.keeping(sample -> !lost.test(type, sample)))
        .filter(type -> !type.samples().isEmpty())
        .toList();
  }

  public Optional<SqlType> find(String sql) {
    return scalars.stream().filter(type -> type.sql().equals(sql)).findFirst();
  }

  SqlType any(Chance chance) {
    List<SqlType> types = !arrays.isEmpty() && chance.percent(20) ? arrays : scalars;
    // Without a bias, most columns would be of the many rare types that are sent as text.
    Kind kind =
        chance.oneOf(chance.percent(50) ? types.stream().map(SqlType::kind).toList() : COMMON);
    return chance.oneOf(types.stream().filter(type -> type.kind() == kind).toList());
  }
}
