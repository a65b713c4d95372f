package io.cdcsink.source.database;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.change.Schema;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a pipeline knows of a table before it asks the database.
 *
 * @param declaredKey the key's columns, if the pipeline declares them
 * @param declaredTypes the types that the pipeline declares
 * @param shown null if neither the log nor a checkpoint shows a row of the table
 */
public record StreamedTable(
    Table table, List<String> declaredKey, Schema declaredTypes, @Nullable Shown shown) {

  /** Whether a stream's name, which may lack a database or a schema, fits a database's table. */
  public static boolean names(Table streamed, Table stored) {
    return streamed.name().equals(stored.name())
        && (streamed.schema().isEmpty() || streamed.schema().equals(stored.schema()))
        && (streamed.database().isEmpty() || streamed.database().equals(stored.database()));
  }

  /**
   * What the stream has shown of a table's rows.
   *
   * @param columns those of its newest row
   * @param masked the columns that a schema marks as masked or cut short. With no schema, those
   *     that look masked or have shown no value
   * @param newest the highest version in the current epoch, if there is one
   * @param samples the newest changes that have these columns, as the format decoded them, one for
   *     each key. Empty if only a checkpoint remembers the table
   * @param storedTypes by column, in the checkpoint's words. Empty if there are samples or no
   *     schemas
   * @param typesOf gives another row's types in the words of {@code storedTypes}
   */
  public record Shown(
      Set<String> columns,
      Set<String> masked,
      boolean hasSchemas,
      @Nullable Version newest,
      List<Change> samples,
      Map<String, String> storedTypes,
      Function<Row, Map<String, String>> typesOf) {}
}
