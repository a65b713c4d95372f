package io.cdcsink.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.cdcsink.failure.SetupException;
import io.cdcsink.sink.Naming;
import io.r2dbc.spi.Readable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes names and arrays so that they stay text, and reads columns that cannot be null. */
final class Sql {
  private static final int MAX_NAME_BYTES = 63;

  private Sql() {}

  /** The server would cut a long name short without a word, and two names could become one. */
  static String quote(String name) {
    if (name.isEmpty() || name.indexOf(0) >= 0 || name.getBytes(UTF_8).length > MAX_NAME_BYTES) {
      throw new SetupException(
          "'%s' cannot be a name in PostgreSQL, which allows 1 to 63 bytes and no NUL. Map it to another."
              .formatted(name.replace("\0", "\\0")));
    }
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /** A naming that gives the target as SQL spells it. */
  static Naming qualified(Naming schemas, Naming tables) {
    return (table, key) -> {
      String schema = schemas.name(table, key);
      String name = quote(tables.name(table, key));
      return schema.isEmpty() ? name : quote(schema) + "." + name;
    };
  }

  static String columns(String alias, List<String> names) {
    return names.stream().map(name -> alias + "." + quote(name)).collect(joining(", "));
  }

  /** Text as an element of an array or an hstore. */
  static String element(@Nullable String text) {
    return text == null ? "NULL" : '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  static String text(Readable row, String column) {
    return requireNonNull(row.get(column, String.class));
  }

  static List<String> texts(Readable row, String column) {
    return List.of(requireNonNull(row.get(column, String[].class)));
  }

  static int integer(Readable row, String column) {
    return requireNonNull(row.get(column, Integer.class));
  }

  static boolean flag(Readable row, String column) {
    return Boolean.TRUE.equals(row.get(column, Boolean.class));
  }
}
