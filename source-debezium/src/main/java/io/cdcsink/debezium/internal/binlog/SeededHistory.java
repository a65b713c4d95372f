package io.cdcsink.debezium.internal.binlog;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cdcsink.database.internal.mysql.Binlog;
import io.debezium.document.Document;
import io.debezium.document.DocumentReader;
import io.debezium.document.DocumentWriter;
import io.debezium.relational.Tables;
import io.debezium.relational.ddl.DdlParser;
import io.debezium.relational.history.AbstractSchemaHistory;
import io.debezium.relational.history.HistoryRecord;
import io.debezium.relational.history.JsonTableChangeSerializer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Debezium's schema history, in memory only. It begins as the pipeline's checkpoint says. */
public final class SeededHistory extends AbstractSchemaHistory {
  /** The property that names an engine's {@link Migrations}, since Debezium passes only text. */
  static final String ID = "schema.history.internal.cdcsink.id";

  static final Map<String, Migrations> RUNNING = new ConcurrentHashMap<>();

  @Override
  public void recover(
      Map<Map<String, ?>, Map<String, ?>> offsets, Tables tables, DdlParser parser) {
    for (var definition : migrations().seed().entrySet()) {
      if (definition.getValue().startsWith("{")) {
        var change = JsonTableChangeSerializer.fromDocument(read(definition.getValue()), true);
        tables.overwriteTable(change.getTable());
      } else {
        parser.setCurrentSchema(definition.getKey().split("\\.", 2)[0]);
        parser.parse(definition.getValue(), tables);
      }
    }
  }

  @Override
  protected void storeRecord(HistoryRecord record) {
    Document entry = record.document();
    Map<String, String> altered = new HashMap<>();
    if (entry.getArray("tableChanges") != null) {
      entry
          .getArray("tableChanges")
          .streamValues()
          .map(change -> change.asDocument())
          .filter(change -> change.getString("type").equals("ALTER"))
          .forEach(change -> altered.put(unquoted(change.getString("id")), write(change)));
    }
    Document position = entry.getDocument("position");
    migrations()
        .add(
            new Binlog.Place(position.getString("file"), position.getNumber("pos").longValue()),
            requireNonNullElse(entry.getString("databaseName"), ""),
            requireNonNullElse(entry.getString("ddl"), ""),
            altered);
  }

  private static String unquoted(String id) {
    return id.substring(1, id.length() - 1).replace("\".\"", ".").replace("\"\"", "\"");
  }

  private static Document read(String json) {
    try {
      return DocumentReader.defaultReader().read(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String write(Document document) {
    try {
      return DocumentWriter.defaultWriter().write(document);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Migrations migrations() {
    return requireNonNull(RUNNING.get(config.getString(ID)));
  }

  @Override
  protected void recoverRecords(Consumer<HistoryRecord> records) {}

  @Override
  public boolean exists() {
    return true;
  }

  @Override
  public boolean storageExists() {
    return true;
  }
}
