package io.cdcsink.pipelinefile.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.change.Change;
import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.config.Setting;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.pipelinefile.internal.yaml.YamlFile;
import io.cdcsink.testkit.TestChange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExpressionTest {
  @TempDir Path folder;

  private Setting setting(String expression) throws IOException {
    return YamlFile.read(
            Files.writeString(folder.resolve("p.yaml"), "filter: |\n  " + expression),
            Map.of(),
            List.of(ShapingSettings.FILTER))
        .required("filter");
  }

  private static Change price(long before, long after) {
    return TestChange.update("products", 1)
        .before("price_cents", before)
        .with("price_cents", after)
        .with("note", null)
        .toChange();
  }

  @Test
  void comparesIntsWithDoubles() throws IOException {
    Predicate<Change> rise =
        Expression.overChanges(
            setting("op == \"u\" && after.price_cents > before.price_cents * 1.1"));

    assertThat(
            Stream.of(price(100, 111), price(100, 109), TestChange.delete("products", 1).toChange())
                .map(rise::test))
        .containsExactly(true, false, false);
  }

  @Test
  void seesTheTableTheKeyNullsAndChangedColumns() throws IOException {
    Predicate<Change> filter =
        Expression.overChanges(
            setting(
                "table == 'products' && key.id == 1 && after.note == null && 'price_cents' in changed"));

    assertThat(Stream.of(price(1, 2), price(2, 2)).map(filter::test)).containsExactly(true, false);
  }

  @Test
  void computesWithEveryDigitOfAWholeNumber() throws IOException {
    Row row = Row.fromJson("{\"id\":9007199254740992,\"name\":\"ada\",\"cents\":150}");

    Object value =
        Expression.valueOfRow(
                setting("[row.id + 1, row.name.upperAscii(), row.cents / 100.0, null]"))
            .apply(row);

    assertThat(Json.of(value).text()).isEqualTo("[9007199254740993,\"ADA\",1.5,null]");
  }

  private static final Row ITEM =
      Row.fromJson(
          """
          {"price": 1.10, "qty": 3, "large": 12345678901234567890.12, "whole": 7.00, "none": null,
           "yes": true, "sizes": [0.10, 2], "huge": 1e999999999}""");

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      quoteCharacter = '`',
      textBlock =
          """
          row.price * row.qty -> 3.30
          row.price -> 1.10
          row.large + 0.01 -> 12345678901234567890.13
          row.qty * (1.0 - 0.7) -> 0.9
          double(row.qty) / 10 -> 0.3
          100 / 0.5 -> 200
          row.qty / 2 -> 1
          -row.price -> -1.10
          round(row.price / 3, 2) -> 0.37
          int(row.price) -> 1
          'EUR ' + string(row.price) -> "EUR 1.10"
          row.sizes.map(size, size * 3) -> [0.30,6]
          row.price * row.none -> null
          row.none.upperAscii() -> null
          row.none.member -> null
          row.none == null ? 0 : row.none + 1 -> 0
          row.yes ? row.none : 1 -> null
          {'a': row.none, 'b': 1} -> {"a":null,"b":1}
          """)
  void computesAsSqlDoes(String expression, String json) throws IOException {
    Object value = Expression.valueOfRow(setting(expression)).apply(ITEM);

    assertThat(Json.of(value).text()).isEqualTo(json);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      quoteCharacter = '`',
      textBlock =
          """
          row.none -> false
          !row.none -> false
          row.none > 1 -> false
          !(row.none > 1) -> false
          row.none || row.yes -> true
          row.none > 1 || row.qty == 3 -> true
          row.none && row.yes -> false
          !(row.none && !row.yes) -> true
          row.none.startsWith('a') -> false
          row.none.exists(tag, tag == 'a') -> false
          'a' in row.none -> false
          row.none == null -> true
          row.none != 'deleted' -> true
          row.price == 1.1 -> true
          row.whole == 7 && row.whole in [6, 7] && 0.1 in row.sizes -> true
          row.price * 3 <= 3.3 -> true
          row.large > 9223372036854775807 && row.large + 0.01 != row.large -> true
          row.huge + 1 > 1 -> true
          has(row.price) && !has(row.cost) -> true
          """)
  void keepsARowAsSqlDoes(String expression, boolean kept) throws IOException {
    assertThat(Expression.overRows(setting(expression)).test(ITEM)).isEqualTo(kept);
  }

  @ParameterizedTest
  @ValueSource(strings = {"row.yes > 1", "row.qty", "row.price / 0 > 1", "int(row.huge) > 1"})
  void aValueThatDoesNotFitIsNotTakenForNull(String expression) throws IOException {
    Predicate<Row> rule = Expression.overRows(setting(expression));

    assertThatThrownBy(() -> rule.test(ITEM)).isInstanceOf(BadChangeException.class);
  }

  @Test
  void aMissingColumnIsABadChange() throws IOException {
    Predicate<Row> rule = Expression.overRows(setting("row.status == 'open'"));

    assertThatThrownBy(() -> rule.test(Row.empty()))
        .isInstanceOf(BadChangeException.class)
        .hasMessageContaining("has()");
  }
}
