package io.cdcsink.change;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TypedAccessTest {
  enum Tier {
    BASIC,
    GOLD
  }

  record Address(String city) {}

  record Customer(
      long id,
      String fullName,
      @JsonProperty("mail") String email,
      Tier tier,
      BigDecimal balance,
      Instant updatedAt,
      Address address,
      boolean active) {}

  static final class Bean {
    private String fullName;
    private Integer age;
  }

  static final class NoConstructor {
    final long id;

    NoConstructor(long id, int unused) {
      this.id = id;
    }
  }

  private final Row row =
      Row.fromJson(
              """
              {"ID":9007199254740993,"full_name":"Ada","mail":"a@example.com","tier":"gold","balance":"AxY=",
               "updated_at":1466032355123897,"address":"{\\"city\\":\\"Oslo\\"}","active":1,"other":true}""")
          .withTypes(
              Schema.of(
                  Map.of(
                      "balance", ColumnType.parse("decimal(12,2)"),
                      "updated_at", ColumnType.parse("timestamp"),
                      "address", ColumnType.parse("json"))));
  private final Instant updatedAt = Instant.parse("2016-06-15T23:12:35.123897Z");

  @Test
  void aRowBecomesARecord() {
    assertThat(row.as(Customer.class))
        .isEqualTo(
            new Customer(
                9007199254740993L,
                "Ada",
                "a@example.com",
                Tier.GOLD,
                new BigDecimal("7.90"),
                updatedAt,
                new Address("Oslo"),
                true));
  }

  @Test
  void aRowBecomesAClassAndAnAbsentColumnIsNull() {
    Bean bean = row.as(Bean.class);

    assertThat(bean.fullName).isEqualTo("Ada");
    assertThat(bean.age).isNull();
  }

  @Test
  void aValueThatDoesNotFitIsNamedAndNotQuoted() {
    for (Row bad : List.of(row.with("id", "secret"), row.with("id", null), row.without("ID"))) {
      assertThatThrownBy(() -> bad.as(Customer.class))
          .isInstanceOf(BadChangeException.class)
          .hasMessageContaining("at id")
          .hasMessageNotContaining("secret");
    }
  }

  @Test
  void aClassThatCannotBeMadeIsAMistakeInTheSetUp() {
    assertThatThrownBy(() -> row.as(NoConstructor.class))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("NoConstructor");
  }

  @Test
  void aTimeReadsAsAnyTypeOfTime() {
    Row zoned = Row.empty().with("at", "2016-06-16 01:12:35.123897+02");

    assertThat(row.get("updated_at", Instant.class)).isEqualTo(updatedAt);
    assertThat(row.get("updated_at", LocalDate.class)).isEqualTo(LocalDate.of(2016, 6, 15));
    assertThat(zoned.get("at", LocalDateTime.class)).isEqualTo(row.get("updated_at"));
    assertThat(zoned.get("at", OffsetDateTime.class).getOffset()).isEqualTo(ZoneOffset.ofHours(2));
  }

  @Test
  void aTimeOfUnknownUnitIsNotGuessed() {
    assertThatThrownBy(() -> Row.empty().with("at", 1466032355123897L).get("at", Instant.class))
        .isInstanceOf(BadChangeException.class)
        .hasMessageContainingAll("column at", "declare");
  }

  @Test
  void aNumberConvertsOnlyIfNoDigitIsLost() {
    Row numbers =
        Row.fromJson("{\"whole\":7.00,\"part\":7.90,\"big\":4294967296,\"vast\":1e999999999}");

    assertThat(numbers.get("whole", Integer.class)).isEqualTo(7);
    assertThat(numbers.get("big", BigDecimal.class)).isEqualTo("4294967296");
    assertThat(numbers.get("part", String.class)).isEqualTo("7.90");
    assertThatThrownBy(() -> numbers.get("part", Long.class))
        .isInstanceOf(BadChangeException.class);
    assertThatThrownBy(() -> numbers.get("big", int.class)).isInstanceOf(BadChangeException.class);
    assertThatThrownBy(() -> numbers.get("vast", BigInteger.class))
        .isInstanceOf(BadChangeException.class);
  }
}
