package io.cdcsink.change;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InfinitiesTest {
  @ParameterizedTest
  @CsvSource({
    "date,2146033979,infinity",
    "date,-2147472692,infinity",
    "date,-2147472691,-infinity",
    "date,-622191234,infinity",
    "date,-622191233,infinity",
    "date,-625821272,-infinity",
    "date,-5877611-06-21Z,infinity",
    "date,+292278994-08-16Z,infinity",
    "date,2145042905,+5874897-12-31",
    "timestamp(3),9223372036825200,infinity",
    "timestamp(3),-9223372036832400,-infinity",
    "timestamp(3),9223372036825200000,infinity",
    "timestamp(6),9223372036825200000,infinity",
    "timestamp(6),-9223372036832400000,-infinity",
    "timestamp(9),9223372036854775807,infinity",
    "timestamp(9),-9223372036854775808,-infinity",
    "timestamp,+294247-01-10T04:00:25.2Z,infinity",
    "timestamp,-290308-12-21T19:59:27.6Z,-infinity",
    "timestamp(3),9224318015999000,+294276-12-31T23:59:59"
  })
  void eachOfTheConnectorsSpellingsIsRecognisedAloneAndInAnArray(
      String type, String sent, String expected) {
    Object value = sent.matches("-?\\d+") ? Long.valueOf(sent) : sent;
    Schema schema =
        Schema.of(Map.of("one", ColumnType.parse(type), "many", ColumnType.parse(type + "[]")));

    assertThat(schema.read("one", value)).hasToString(expected);
    assertThat(schema.read("many", List.of(value))).hasToString("[" + expected + "]");
  }
}
