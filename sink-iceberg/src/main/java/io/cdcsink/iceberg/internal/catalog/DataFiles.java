package io.cdcsink.iceberg.internal.catalog;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.parquet.InternalReader;
import org.apache.iceberg.data.parquet.InternalWriter;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;

/** Reads and writes a table's Parquet files, with values in Iceberg's internal form. */
public final class DataFiles {
  private DataFiles() {}

  /** Visits the snapshot's files whose bounds allow a row that matches. */
  public static void forEach(
      Warehouse warehouse, Table table, Expression filter, Consumer<FileScanTask> visitor) {
    try (CloseableIterable<FileScanTask> tasks =
        table.newScan().filter(filter).planWith(warehouse.pool()).planFiles()) {
      tasks.forEach(visitor);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Visits the rows of the row groups that may match. The visitor must not keep a row. */
  public static void read(
      Table table, DataFile file, Schema columns, Expression filter, Consumer<StructLike> visitor) {
    try (CloseableIterable<StructLike> rows =
        Parquet.read(table.io().newInputFile(file))
            .project(columns)
            .filter(filter)
            .reuseContainers()
            .createReaderFunc(stored -> InternalReader.create(columns, stored))
            .build()) {
      rows.forEach(visitor);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes the rows that {@code rows} gives to its argument. The file is not yet in the table. */
  public static DataFile write(Table table, Consumer<Consumer<StructLike>> rows) {
    String location = table.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet");
    try {
      DataWriter<StructLike> writer =
          Parquet.writeData(table.io().newOutputFile(location))
              .forTable(table)
              .createWriterFunc((schema, type) -> InternalWriter.createWriter(schema, type))
              .build();
      try (writer) {
        rows.accept(writer::write);
      }
      return writer.toDataFile();
    } catch (IOException | RuntimeException e) {
      table.io().deleteFile(location);
      throw e instanceof IOException io ? new UncheckedIOException(io) : (RuntimeException) e;
    }
  }
}
