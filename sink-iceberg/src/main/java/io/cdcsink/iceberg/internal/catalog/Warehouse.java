package io.cdcsink.iceberg.internal.catalog;

import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.PrivateFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.util.ThreadPools;
import org.jspecify.annotations.Nullable;

/** One namespace of an open catalog. Its methods block, and a table is loaded anew each time. */
public final class Warehouse implements Closeable {
  private static final String FORMAT_PROPERTY = "cdcsink.format";
  private static final String FORMAT = "1";
  private static final Map<String, String> TABLE_DEFAULTS =
      Map.of(
          FORMAT_PROPERTY,
          FORMAT,
          TableProperties.FORMAT_VERSION,
          "2",
          TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED,
          "true",
          TableProperties.METADATA_PREVIOUS_VERSIONS_MAX,
          "20");

  private final Catalog catalog;
  private final Closeable connection;
  private final Namespace namespace;
  // Iceberg's own pool closes as soon as the JVM begins to exit, before a pipeline's last commit.
  private final ExecutorService pool = ThreadPools.newFixedThreadPool("cdcsink-iceberg-files", 2);

  private <C extends Catalog & Closeable> Warehouse(C catalog, Namespace namespace) {
    this.catalog = catalog;
    this.connection = catalog;
    this.namespace = namespace;
  }

  public static Warehouse inFolder(Path folder, Namespace namespace) {
    try {
      LocalFile.createFolder(folder.toAbsolutePath());
    } catch (IOException e) {
      throw new SetupException(
          "%s cannot be made a folder (%s). Give a folder that this user may write to."
              .formatted(folder, e.getClass().getSimpleName()));
    }
    return new Warehouse(new FolderCatalog(folder), namespace);
  }

  /** Fails as {@link #inFolder} would, and creates nothing. */
  public static boolean checkFolder(Path folder) {
    if (!PrivateFiles.canWrite(folder.resolve("cdcsink-check"))) {
      throw new SetupException(
          "Cannot write to %s. Give a folder that this user may write to.".formatted(folder));
    }
    return true;
  }

  /** Fails as {@link #overRest} would, and creates nothing. Gives whether the namespace exists. */
  public static boolean checkRest(String url, Map<String, String> own, Namespace namespace)
      throws IOException {
    try (var catalog = new RESTCatalog()) {
      catalog.initialize("rest", restProperties(url, own));
      return catalog.namespaceExists(namespace);
    }
  }

  private static Map<String, String> restProperties(String url, Map<String, String> own) {
    Map<String, String> properties = new HashMap<>();
    properties.put(CatalogProperties.FILE_IO_IMPL, WarehouseFileIO.class.getName());
    properties.put("rest-metrics-reporting-enabled", "false");
    properties.put("rest.client.connection-timeout-ms", "10000");
    properties.put("rest.client.socket-timeout-ms", "60000");
    properties.put("rest.client.max-retries", "1"); // the engine retries, and reports the outage
    properties.putAll(own);
    properties.put(CatalogProperties.URI, url);
    return properties;
  }

  public static Warehouse overRest(String url, Map<String, String> own, Namespace namespace)
      throws IOException {
    var catalog = new RESTCatalog();
    try {
      catalog.initialize("rest", restProperties(url, own));
      if (!catalog.namespaceExists(namespace)) {
        catalog.createNamespace(namespace);
      }
    } catch (AlreadyExistsException byAnotherInstance) {
      // It only has to exist.
    } catch (RuntimeException e) {
      catalog.close();
      throw e;
    }
    return new Warehouse(catalog, namespace);
  }

  /** Null if there is no such table. */
  public @Nullable Table find(String name) {
    Table table;
    try {
      table = catalog.loadTable(TableIdentifier.of(namespace, name));
    } catch (NoSuchTableException e) {
      return null;
    }
    String format = table.properties().get(FORMAT_PROPERTY);
    if (format == null) {
      throw new SetupException(
          "Table %s.%s was not made by cdcsink. Choose another target or namespace."
              .formatted(namespace, name));
    } else if (!format.equals(FORMAT)) {
      throw new SetupException(
          "Table %s.%s has format %s, and this release knows only format %s. Upgrade cdcsink."
              .formatted(namespace, name, format, FORMAT));
    }
    return table;
  }

  public Table findOrCreate(String name, Schema schema, Map<String, String> properties) {
    Table table = find(name);
    if (table != null) {
      return table;
    }
    try {
      return catalog
          .buildTable(TableIdentifier.of(namespace, name), schema)
          .withProperties(TABLE_DEFAULTS)
          .withProperties(properties)
          .create();
    } catch (AlreadyExistsException byAnotherInstance) {
      return Optional.ofNullable(find(name)).orElseThrow(() -> byAnotherInstance);
    }
  }

  /** For Iceberg's work on manifests. */
  public ExecutorService pool() {
    return pool;
  }

  @Override
  public void close() throws IOException {
    pool.shutdown();
    connection.close();
  }
}
