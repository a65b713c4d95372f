package io.cdcsink.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.cdcsink.failure.BadChangeException;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonSliceTest {
  private static final String REFUSED = "refused";
  private static final ObjectMapper JACKSON =
      JsonMapper.builder()
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .build();
  private static final String SAMPLE =
      """
      {"id": -12, "n\\u00e4me":"Zoë \\"🎉\\" 美\\n\\b\\f\\r\\t\\/\\ud83c\\udf89\\\\", "list":[0,1.50,2e-3,true,false,null,[],{}],
       "big":18446744073709551616,"nested":{"a":{"b":[{"c":""}]}},"id":7}""";

  @Test
  void agreesWithJacksonOnDamagedInput() throws IOException {
    var random = new Random(1);
    int accepted = 0;
    for (int i = 0; i < 10_000; i++) {
      byte[] json = Damage.bytes(SAMPLE.getBytes(UTF_8), random);
      json = random.nextBoolean() ? json : Damage.bytes(json, random);

      String ours = ours(json);

      assertThat(ours).as(new String(json, UTF_8)).isEqualTo(jacksons(json));
      accepted += ours.equals(REFUSED) ? 0 : 1;
    }
    assertThat(accepted).isBetween(1_000, 9_000);
  }

  @Test
  void findsTheLastMemberOfANameHoweverItIsSpelled() {
    assertThat(JsonSlice.parse("{\"op\":1,\"op\":2}").text("op")).isEqualTo("2");
    assertThat(JsonSlice.parse("{\"\\u006fp\":\"c\"}").text("op")).isEqualTo("c");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 9, 127, 128, 300})
  void findsEveryMemberOfAWideObject(int width) {
    Map<String, JsonSlice> members = new LinkedHashMap<>();
    IntStream.range(0, width)
        .forEach(i -> members.put("c" + i, JsonSlice.parse("{\"n\":" + i + "}")));

    JsonSlice object = JsonSlice.parse(JsonSlice.object(members).toBytes());

    members.keySet().forEach(name -> assertThat("c" + object.get(name).text("n")).isEqualTo(name));
    assertThat(object.has("c" + width)).isFalse();
  }

  @Test
  void aQuickLookNeverTakesOneTextForAnother() {
    JsonSlice object = JsonSlice.parse("{\"a\":\"x\",\"b\":\"x\\\\\",\"c\":121}");

    assertThat(object.spells("a", "x")).isTrue();
    assertThat(object.spells("b", "x\\\\")).isFalse();
    assertThat(object.spells("c", "2")).isFalse();
    assertThat(object.spells("d", "x")).isFalse();
  }

  @Test
  void aCopyIsOnOneLine() {
    assertThat(JsonSlice.parse(" {\"a\":\r\n\"\\n\"} ").toBytes())
        .asString(UTF_8)
        .isEqualTo("{\"a\":  \"\\n\"}");
  }

  @Test
  void takesTwoHundredLevelsAndNoMore() {
    assertThat(JsonSlice.parse("[".repeat(200) + "]".repeat(200)).size()).isOne();
    assertThatThrownBy(() -> JsonSlice.parse("[".repeat(201) + "]".repeat(201)))
        .hasMessageContaining("200 levels");
    assertThatThrownBy(() -> JsonSlice.parse("{\"a\":".repeat(1_000_000)))
        .hasMessageContaining("200 levels");
  }

  @Test
  void takesAThousandDigitsAndNoMore() {
    assertThat(JsonSlice.parse("9".repeat(1000)).toJava()).hasToString("9".repeat(1000));
    assertThat(JsonSlice.parse("-0." + "9".repeat(999)).toJava())
        .hasToString("-0." + "9".repeat(999));
    assertThatThrownBy(() -> JsonSlice.parse("9".repeat(1001))).hasMessageContaining("1000 digits");
  }

  private static String ours(byte[] json) throws IOException {
    try {
      return JACKSON.writeValueAsString(JsonSlice.parse(json).toJava());
    } catch (BadChangeException e) {
      return REFUSED;
    }
  }

  /** From text, since Jackson lets some bytes through that are not UTF-8. */
  private static String jacksons(byte[] json) {
    String text = JsonText.utf8(json);
    try {
      return text == null
          ? REFUSED
          : JACKSON.writeValueAsString(JACKSON.readValue(text, Object.class));
    } catch (IOException | NumberFormatException e) {
      return REFUSED;
    }
  }
}
