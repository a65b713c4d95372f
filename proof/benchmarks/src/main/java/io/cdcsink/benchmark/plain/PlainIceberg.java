package io.cdcsink.benchmark.plain;

import com.fasterxml.jackson.databind.JsonNode;
import io.cdcsink.benchmark.workload.Rows;
import io.cdcsink.iceberg.internal.catalog.FolderCatalog;
import io.cdcsink.iceberg.internal.column.HistoryColumns;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Iceberg's own Parquet writer, with one file and one append for each table at the end. */
public final class PlainIceberg implements PlainWriter {
  private final FolderCatalog catalog;
  private final Map<String, Output> outputs = new HashMap<>();
  private long sequence;

  private record Output(Table table, GenericRecord row, DataWriter<Record> writer) {}

  public PlainIceberg(URI url) {
    catalog = new FolderCatalog(Path.of(url));
  }

  @Override
  public void write(List<Write> writes) throws IOException {
    for (Write write : writes) {
      Output output = outputs.get(write.table());
      if (output == null) {
        output =
            open(
                write.table(),
                Rows.columns(write.row().isNull() ? Rows.COLUMNS : write.row().size()));
        outputs.put(write.table(), output);
      }
      GenericRecord row = output.row;
      List<NestedField> fields = row.struct().fields();
      row.set(0, write.row().isNull() ? "delete" : "update");
      row.set(1, sequence++);
      row.set(2, write.id());
      for (int i = 3; i < fields.size(); i++) {
        JsonNode value = write.row().get(fields.get(i).name());
        row.set(i, value == null ? null : valueOf(value, fields.get(i).type()));
      }
      output.writer.write(row);
    }
  }

  private static Object valueOf(JsonNode value, Type type) {
    return switch (type.typeId()) {
      case INTEGER -> value.asInt();
      case LONG -> value.asLong();
      case BOOLEAN -> value.asBoolean();
      case TIMESTAMP -> Rows.time(value.asLong());
      default -> value.asText();
    };
  }

  private Output open(String name, List<Rows.Column> columns) throws IOException {
    List<NestedField> fields = new ArrayList<>();
    fields.add(NestedField.required(1, HistoryColumns.OPERATION, Types.StringType.get()));
    fields.add(NestedField.required(2, HistoryColumns.SEQUENCE, Types.LongType.get()));
    for (Rows.Column column : columns) {
      String type =
          Map.of("bigint", "long", "integer", "int", "text", "string")
              .getOrDefault(column.sqlType(), column.sqlType());
      fields.add(
          NestedField.optional(fields.size() + 1, column.name(), Types.fromPrimitiveString(type)));
    }
    Table table = catalog.createTable(TableIdentifier.of("cdc", name), new Schema(fields));
    DataWriter<Record> writer =
        Parquet.writeData(
                table.io().newOutputFile(table.locationProvider().newDataLocation("all.parquet")))
            .forTable(table)
            .createWriterFunc((schema, type) -> GenericParquetWriter.create(schema, type))
            .build();
    return new Output(table, GenericRecord.create(table.schema()), writer);
  }

  @Override
  public boolean commitsEachWrite() {
    return false;
  }

  @Override
  public void finish() throws IOException {
    for (Output output : outputs.values()) {
      output.writer.close();
      output.table.newAppend().appendFile(output.writer.toDataFile()).commit();
    }
  }
}
