package io.cdcsink.internal.decode.record;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.change.ColumnType;
import io.cdcsink.change.Row;
import io.cdcsink.change.Schema;
import io.cdcsink.internal.json.JsonSlice;
import io.cdcsink.internal.shared.SlicedRow;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class JsonRowTest {
  private static final Schema DATED = Schema.of(Map.of("day", ColumnType.parse("date")));

  @Test
  void aTimeIsWrittenAsItsDecodedValueWouldBe() {
    var random = new Random(1);
    for (String type :
        List.of("date", "timestamp", "timestamp(0)", "timestamp(6)", "timestamp(9)")) {
      Schema schema = Schema.of(Map.of("at", ColumnType.parse(type)));
      for (int i = 0; i < 2_000; i++) {
        long round = (long) Math.pow(10, random.nextInt(10));
        long number =
            (random.nextLong() >> random.nextInt(type.equals("date") ? 34 : 0, 64)) / round * round;
        Row row = row("{\"at\":" + number + "}", schema);

        assertThat(new String(row.toJson(), UTF_8))
            .as("%s %d", type, number)
            .isEqualTo(new String(Row.of(row.toMap()).toJson(), UTF_8));
      }
    }
  }

  @Test
  void isWrittenOnOneLineWithItsEncodedColumnsDecoded() {
    var out = new ByteArrayOutputStream();
    SlicedRow.writeJson(row("{\"name\":\"Åsa\\n\",\r\n\"day\":\n31}", DATED), out::write);

    assertThat(out.toString(UTF_8)).isEqualTo("{\"name\":\"Åsa\\n\",  \"day\": \"1970-02-01\"}");
  }

  @Test
  void givesItsCellsAsTheyWereWritten() {
    SlicedRow row = sliced("{\"id\": \"a\\\"b\" ,\"day\":31}", DATED);

    assertThat(new String(row.bytes(), row.cellStart(0), row.cellEnd(0) - row.cellStart(0), UTF_8))
        .isEqualTo("\"a\\\"b\"");
    assertThat(row.cell(1)).hasToString("1970-02-01");
  }

  @Test
  void aShapeIsTheColumnsInOrderAndTheirTypes() {
    assertThat(sliced("{\"id\":1,\"day\":2}", DATED).shape())
        .isEqualTo(sliced("{\"id\":3, \"day\":null}", DATED).shape())
        .isNotEqualTo(sliced("{\"day\":2,\"id\":1}", DATED).shape())
        .isNotEqualTo(sliced("{\"id\":1,\"day\":2}", Schema.none()).shape());
  }

  @Test
  void aRowThatRepeatsAColumnIsNotSliced() {
    assertThat(SlicedRow.of(row("{\"id\":1,\"id\":2}", DATED))).isNull();
  }

  private static SlicedRow sliced(String json, Schema schema) {
    return requireNonNull(SlicedRow.of(row(json, schema)));
  }

  private static Row row(String json, Schema schema) {
    return new JsonRow(JsonSlice.parse(json), schema);
  }
}
