package io.cdcsink.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.failure.SetupException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TargetsTest {
  private static final Table WITH_DATABASE = new Table("", "shop", "", "orders");
  private static final Table WITH_SCHEMA = new Table("", "", "public", "orders");

  private final Targets targets = new Targets(Naming.template("{table}"), Naming.template("{id}"));

  private static Change deleteFrom(Table table) {
    return Change.builder(table, Operation.DELETE, Version.of("test", 1))
        .key(Key.of("id", 1L))
        .build();
  }

  @Test
  void aTrimmedNameIsTheSameTable() {
    Targets.Address full = targets.address(deleteFrom(new Table("eu", "shop", "public", "orders")));

    assertThat(targets.address(deleteFrom(WITH_SCHEMA))).isEqualTo(full);
    assertThat(targets.truncated(Table.named("orders"))).isEqualTo("orders");
  }

  /** No part that both tables have differs, yet neither name ends with the other. */
  @Test
  void tablesThatNameDifferentPartsDoNotShareAnAddress() {
    targets.address(deleteFrom(WITH_DATABASE));

    assertThatThrownBy(() -> targets.address(deleteFrom(WITH_SCHEMA)))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("shop.orders and public.orders would overwrite each other");
    assertThatThrownBy(() -> targets.truncated(WITH_SCHEMA))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("no target to itself");
  }

  @ParameterizedTest
  @CsvSource({
    "eu, shop, public, orders_2, {table}:{id}",
    "eu, shop, tenant, orders, {schema}:{table}:{id}",
    "eu, shop_2, public, orders, {database}:{table}:{id}",
    "us, shop, public, orders, {origin}:{table}:{id}"
  })
  void theStopAdvisesIdsThatKeepTheTwoTablesApart(
      String origin, String database, String schema, String name, String ids) {
    Change first = deleteFrom(new Table("eu", "shop", "public", "orders"));
    Change second = deleteFrom(new Table(origin, database, schema, name));
    var clashing = new Targets(Naming.template("all"), Naming.template("{id}"));
    clashing.address(first);

    assertThatThrownBy(() -> clashing.address(second)).hasMessageEndingWith("such as " + ids + ".");

    var advised = new Targets(Naming.template("all"), Naming.template(ids));
    assertThat(advised.address(first)).isNotEqualTo(advised.address(second));
  }

  @Test
  void tablesShareATargetIfTheirIdsKeepThemApart() {
    var shared = new Targets(Naming.template("{table}"), (table, key) -> table + ":" + key.id());

    assertThat(shared.address(deleteFrom(WITH_DATABASE)).id()).isEqualTo("shop.orders:1");
    assertThat(shared.address(deleteFrom(WITH_SCHEMA)).id()).isEqualTo("public.orders:1");
  }
}
