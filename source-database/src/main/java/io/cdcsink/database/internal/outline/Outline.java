package io.cdcsink.database.internal.outline;

import io.cdcsink.database.internal.Addresses;
import io.cdcsink.database.internal.mysql.MysqlUrl;
import io.cdcsink.database.internal.postgres.PostgresAddress;
import io.cdcsink.database.internal.server.Address;
import io.cdcsink.database.internal.table.Failures;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a database's catalog says about all its tables.
 *
 * @param identity equal for two URLs of one PostgreSQL database
 * @param defaultSchema where a table's name with no schema is looked for
 * @param slots the names that other pipelines have taken
 */
public record Outline(
    String database,
    String identity,
    String defaultSchema,
    Set<String> schemas,
    Set<String> slots,
    List<TableOutline> tables) {

  /** Changes nothing, and blocks. A bad URL is an IllegalArgumentException. */
  public static Outline read(String url, @Nullable String password) {
    Address bare = Addresses.parse(url);
    Address address = password == null ? bare : bare.withPassword(password);
    return Failures.classifying(
        address,
        () ->
            address instanceof MysqlUrl mysql
                ? MysqlOutline.read(mysql)
                : PostgresOutline.read((PostgresAddress) address));
  }

  /**
   * One table.
   *
   * @param schema in MySQL, the database
   * @param obstacle why embedded Debezium cannot copy the table, with the cure; empty if it can
   * @param isReadByDefault whether a source that names no tables would try to read the table
   */
  public record TableOutline(
      String schema,
      String name,
      String obstacle,
      boolean isReadByDefault,
      List<ColumnOutline> columns,
      List<Reference> references) {
    public String fullName() {
      return schema + "." + name;
    }
  }

  /** One column. {@code isLogged} is false if the log lacks its values. */
  public record ColumnOutline(String name, boolean isText, boolean isKey, boolean isLogged) {}

  /** A foreign key: each of the table's columns, with the parent's column that it matches. */
  public record Reference(String parent, Map<String, String> columns) {}
}
