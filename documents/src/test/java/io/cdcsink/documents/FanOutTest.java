package io.cdcsink.documents;

import static io.cdcsink.testkit.TestChange.insert;
import static io.cdcsink.testkit.TestChange.update;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FanOutTest extends Shop {
  private static final int ORDER_COUNT = 12_000;

  @Test
  void aNewOrderPassesTheDocumentsOfARenamedCustomer() {
    add(insert("customers", 7).with("name", "Ada"));
    IntStream.range(0, ORDER_COUNT).forEach(id -> add(insert("orders", id).with("customer_id", 7)));
    Document orders = Document.of("search", "orders").with("customer", CUSTOMER);
    run(orders);

    add(
        update("customers", 7).with("name", "Eve"),
        insert("orders", 999_999).with("customer_id", null));
    run(orders);

    List<String> second =
        written().stream().skip(ORDER_COUNT).map(change -> change.key().id()).toList();
    assertThat(second.size()).isEqualTo(ORDER_COUNT + 1);
    assertThat(second.indexOf("999999")).isBetween(0, ORDER_COUNT / 2);
  }
}
