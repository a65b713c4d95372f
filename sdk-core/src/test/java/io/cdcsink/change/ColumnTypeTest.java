package io.cdcsink.change;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.failure.BadChangeException;
import java.math.BigDecimal;
import java.util.Base64;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnTypeTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      NUMERIC( 12, 2 )                | decimal(12,2)
      numeric(20)                     | decimal(20,0)
      numeric(8,2)[]                  | decimal(8,2)[]
      timestamp(3) without  time zone | timestamp(3)
      timestamp with time zone        | timestamptz
      character varying(20)           | text(20)
      double precision                | double precision
      """)
  void isReadAsSqlSpellsIt(String spelling, String type) {
    assertThat(ColumnType.parse(spelling)).hasToString(type).isEqualTo(ColumnType.parse(type));
  }

  @Test
  void anUnknownOneListsTheKnown() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ColumnType.parse("decmal"))
        .withMessageContainingAll("decmal", "decimal", "timestamptz");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      decimal(12,2)  | "AxY="                     | 7.90
      decimal(12,2)  | "/w=="                     | -0.01
      decimal(12,2)  | "7.90"                     | 7.90
      decimal(12,2)  | "1234"                     | -26588.24
      decimal        | "1234"                     | 1234
      decimal        | {"scale":3,"value":"AxY="} | 0.790
      decimal        | "NaN"                      | "NaN"
      decimal(8,2)[] | ["AxY=",null]              | [7.90,null]
      timestamp      | 1466032355123897           | "2016-06-15T23:12:35.123897"
      timestamp      | -1                         | "1969-12-31T23:59:59.999999"
      timestamp(3)   | 1466032355123              | "2016-06-15T23:12:35.123"
      datetime       | 1709212455000              | "2024-02-29T13:14:15"
      datetime(6)    | 1709212455123456           | "2024-02-29T13:14:15.123456"
      datetime2      | 1709212455123456700        | "2024-02-29T13:14:15.1234567"
      timestamp(9)   | 1466032355123897001        | "2016-06-15T23:12:35.123897001"
      timestamp      | 9223372036825200000        | "infinity"
      timestamp      | -9223372036854775808       | "-infinity"
      date           | 19782                      | "2024-02-29"
      date           | -2147472691                | "-infinity"
      time           | 47655123456                | "13:14:15.123456"
      time           | 86400000000                | "PT24H"
      interval       | -5400000000                | "PT-1H-30M"
      date           | "2023-11-21Z"              | "2023-11-21"
      time           | "10:15:30Z"                | "10:15:30"
      time           | "24:00:00"                 | "24:00:00"
      timestamp      | "2023-11-21 20:29:26+02"   | "2023-11-21T18:29:26"
      interval       | "P1Y2M3DT4H5M6.78S"        | "P1Y2M3DT4H5M6.78S"
      interval       | 1.5E6                      | "PT1.5S"
      interval       | {"months":14,"seconds":6}  | "P14MT6S"
      date           | {"year":1,"month":2,"day":3} | "0001-02-03"
      date           | {"specialValue":"NEGATIVE_INFINITY"} | "-infinity"
      time           | {"hour":1,"nanos":5,"offsetSeconds":7200} | "01:00:00.000000005+02:00"
      timestamp      | {"year":2024,"month":2,"day":29,"hour":13,"offsetSeconds":-3600} | "2024-02-29T13:00:00-01:00"
      bit(10)        | "AwI="                     | "1000000011"
      bytea          | "AP8Q"                     | "AP8Q"
      jsonb          | "[1.10, null]"             | [1.10,null]
      """)
  void decodesWhatDebeziumWrites(String type, String encoded, String decoded) {
    Row once = read(type, encoded);

    assertThat(new String(once.toJson(), UTF_8)).isEqualTo("{\"c\":" + decoded + "}");
    assertThat(once.withTypes(schema(type))).isEqualTo(once);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      decimal       | "AxY="
      decimal(12,2) | "secret!"
      decimal(12,2) | true
      date          | 9007199254740993
      bytea         | "secret!"
      json          | "{secret"
      """)
  void aValueOfAnotherTypeIsRefusedWithoutBeingQuoted(String type, String encoded) {
    assertThatThrownBy(() -> read(type, encoded))
        .isInstanceOf(BadChangeException.class)
        .hasMessage("column c does not hold a value of type " + ColumnType.parse(type));
  }

  @Test
  void equalBitsAreEqual() {
    assertThat(read("bit(10)", "\"AwI=\"").get("c"))
        .isEqualTo(read("bit(10)", "\"AwI=\"").get("c"));
  }

  private static Row read(String type, String json) {
    Schema schema = schema(type);
    return Row.empty().with("c", schema.read("c", Json.parse(json).value()));
  }

  @Test
  void aNegativeScaleIsReadAsEachConnectorSendsIt() {
    var postgres = new BigDecimal("45300").setScale(2046).unscaledValue().toByteArray();
    String sent = Base64.getEncoder().encodeToString(postgres);

    assertThat(schema("decimal(5,2046)").read("c", sent)).isEqualTo(new BigDecimal("45300"));
    assertThat(schema("decimal(5,-2)").read("c", sent)).isEqualTo(new BigDecimal("45300"));
    assertThat(schema("decimal(5,-2)").read("c", "AcU=")).isEqualTo(new BigDecimal("4.53E+4"));
  }

  private static Schema schema(String type) {
    return Schema.of(Map.of("c", ColumnType.parse(type))).withBase64Decimals();
  }
}
