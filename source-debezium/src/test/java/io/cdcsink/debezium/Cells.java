package io.cdcsink.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A table with a column for each case, whose rows go through a snapshot and through the log. */
final class Cells {
  private final List<Cell> cells = new ArrayList<>();

  /** With no JSON, the value is large enough to be stored apart. */
  private record Cell(String type, String value, @Nullable String json) {}

  Cells exact(String type, String literal, String json) {
    cells.add(new Cell(type, literal, json));
    return this;
  }

  /** The value is an aggregate over n, from 1 to 2,000. */
  Cells large(String type, String aggregate) {
    String select = "(SELECT (%s)::%s FROM generate_series(1, 2000) n)".formatted(aggregate, type);
    cells.add(new Cell(type, select, null));
    return this;
  }

  /** Row 1 comes by snapshot and row 2 by the log, and then each gets an update of its stock. */
  void assertArrive(Shop shop) {
    String values = cells.stream().map(Cell::value).collect(joining(", "));
    String columns =
        IntStream.range(0, cells.size())
            .mapToObj(
                i ->
                    "ADD c%d %s".formatted(i, cells.get(i).type)
                        + (cells.get(i).json == null
                            ? ", ALTER c%d SET STORAGE EXTERNAL".formatted(i)
                            : ""))
            .collect(joining(", "));
    shop.database.execute(
        "ALTER TABLE items %s; INSERT INTO items VALUES (1, 0, %s)".formatted(columns, values));
    shop.catchUp(shop.source().tables("items"));
    Row first = shop.sink.rows("items").get("1");
    shop.database.execute(
        "INSERT INTO items VALUES (2, 0, %s); UPDATE items SET stock = 1".formatted(values));
    shop.catchUp(shop.source().tables("items"));

    Row update = shop.sent(Operation.UPDATE).get(0).after();
    assertThat(shop.sink.rows("items")).hasSize(2);
    assertSoftly(
        softly -> {
          for (int i = 0; i < cells.size(); i++) {
            Cell cell = cells.get(i);
            String column = "c" + i;
            String expected = cell.json == null ? json(first, column) : cell.json;
            softly.assertThat(json(first, column)).as("snapshot of %s", cell).isEqualTo(expected);
            for (Row row : shop.sink.rows("items").values()) {
              softly.assertThat(json(row, column)).as("%s", cell).isEqualTo(expected);
            }
            if (cell.json == null) {
              softly.assertThat(expected.length()).as("length of %s", cell).isGreaterThan(1_000);
              softly.assertThat(update.has(column)).as("%s is in the update", cell).isFalse();
            }
          }
        });
  }

  private static String json(Row row, String column) {
    String object = new String(row.select(List.of(column)).toJson(), UTF_8);
    return object.substring(object.indexOf(':') + 1, object.length() - 1);
  }
}
