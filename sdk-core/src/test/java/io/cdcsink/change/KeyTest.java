package io.cdcsink.change;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.failure.BadChangeException;
import java.math.BigDecimal;
import java.time.LocalDate;
import org.junit.jupiter.api.Test;

class KeyTest {
  @Test
  void oneValueIsTheIdAsItIs() {
    assertThat(Key.of("sku", "a:b\\c").id()).isEqualTo("a:b\\c");
    assertThat(Key.of("id", 7)).isEqualTo(Key.ofText("7"));
    assertThat(Key.of("day", LocalDate.of(2024, 2, 29)).id()).isEqualTo("2024-02-29");
    assertThat(Key.of("n", new BigDecimal("1E-7")).id()).isEqualTo("0.0000001");
  }

  @Test
  void severalValuesCannotRunTogether() {
    assertThat(pair("a:b", "c").id()).isEqualTo("a\\:b:c");
    assertThat(pair("a", "b:c").id()).isEqualTo("a:b\\:c");
    assertThat(pair("a\\", "b").id()).isEqualTo("a\\\\:b");
  }

  @Test
  void anEmptyTextIsAKeyAndNoColumnsAreNone() {
    assertThat(Key.of("id", "")).isNotEqualTo(Key.none());
    assertThat(Key.of(Row.empty()).isNone()).isTrue();
  }

  @Test
  void aNullColumnIsRefusedByName() {
    assertThatThrownBy(() -> Key.of(Row.empty().with("id", null)))
        .isInstanceOf(BadChangeException.class)
        .hasMessage("key column id is null");
  }

  @Test
  void printsNoValue() {
    assertThat(Key.of("email", "ada@example.com")).hasToString("Key[email]");
  }

  private static Key pair(String first, String second) {
    return Key.of(Row.empty().with("z", first).with("a", second));
  }
}
