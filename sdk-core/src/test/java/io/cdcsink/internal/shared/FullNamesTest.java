package io.cdcsink.internal.shared;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.change.Table;
import org.junit.jupiter.api.Test;

class FullNamesTest {
  private static final Table ORDERS = new Table("eu", "shop", "public", "orders");

  @Test
  void aTrimmedNameMeansTheSameTable() {
    assertThat(FullNames.same(ORDERS, Table.named("orders"))).isTrue();
    assertThat(FullNames.same(new Table("", "", "public", "orders"), ORDERS)).isTrue();
    assertThat(FullNames.same("shop.public.orders", ORDERS.toString())).isTrue();
  }

  @Test
  void anyPartTellsTablesApart() {
    assertThat(FullNames.same(ORDERS, new Table("us", "shop", "public", "orders"))).isFalse();
    assertThat(FullNames.same(ORDERS, new Table("eu", "test", "public", "orders"))).isFalse();
    assertThat(FullNames.same(ORDERS, new Table("", "public", "", "orders"))).isFalse();
    assertThat(FullNames.same("public.back_orders", "orders")).isFalse();
  }
}
