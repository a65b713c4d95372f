package io.cdcsink.iceberg.internal.catalog;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.iceberg.BaseMetastoreCatalog;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.metrics.MetricsReporter;

/** Tables in ROOT/NAMESPACE/TABLE, laid out as Iceberg's Hadoop catalog does. */
public final class FolderCatalog extends BaseMetastoreCatalog {
  private final Path root;
  private final FileIO io = new WarehouseFileIO();

  public FolderCatalog(Path root) {
    this.root = root.toAbsolutePath().normalize();
    io.initialize(Map.of());
  }

  @Override
  public String name() {
    return "folder";
  }

  @Override
  protected TableOperations newTableOps(TableIdentifier table) {
    return new FolderTableOperations(folderOf(table).resolve("metadata"), io);
  }

  @Override
  protected String defaultWarehouseLocation(TableIdentifier table) {
    return folderOf(table).toString();
  }

  @Override
  protected MetricsReporter metricsReporter() {
    return report -> {};
  }

  private Path folderOf(TableIdentifier table) {
    Path folder = root;
    for (String level : table.namespace().levels()) {
      folder = folder.resolve(folderName(level));
    }
    return folder.resolve(folderName(table.name()));
  }

  /** Escapes what would lead out of the folder, or what other engines take for a pattern. */
  private static String folderName(String name) {
    return Pattern.compile("^\\.|[/\\\\:*?%#\\[\\]{}\\x00-\\x1f]")
        .matcher(name)
        .replaceAll(match -> "%%%02X".formatted((int) match.group().charAt(0)));
  }

  @Override
  public List<TableIdentifier> listTables(Namespace namespace) {
    throw new UnsupportedOperationException("The sink lists no tables");
  }

  @Override
  public boolean dropTable(TableIdentifier table, boolean purge) {
    throw new UnsupportedOperationException("The sink drops no table");
  }

  @Override
  public void renameTable(TableIdentifier from, TableIdentifier to) {
    throw new UnsupportedOperationException("The sink renames no table");
  }

  @Override
  public void close() {
    io.close();
  }
}
