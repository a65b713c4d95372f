package io.cdcsink.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.change.Row;
import io.cdcsink.testkit.internal.WrongRow;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.Test;

class DemoTest {
  @Test
  void ourThreeCopiesAreRightAndArrivalOrderIsNot() {
    var out = new ByteArrayOutputStream();

    boolean right = Demo.run(new PrintStream(out, true, UTF_8));

    assertThat(out.toString(UTF_8))
        .containsPattern("arrival order +Elasticsearch +[1-9]\\d* \\(\\d+ rolled back")
        .containsPattern("cdcsink +Elasticsearch +0\\s+cdcsink +PostgreSQL +0\\s+cdcsink +Redis +0")
        .contains("One row that arrival order rolled back", "\"full_name\":\"Anonymised\"");
    assertThat(right).isTrue();
  }

  @Test
  void aWrongRowOfOursFailsItAndIsShown() {
    Row paid = Row.fromJson("{\"id\":7,\"status\":\"paid\"}");
    var copy =
        new Copy(
            Copy.OURS,
            "Redis",
            List.of(
                new WrongRow("orders", "6", null, paid),
                new WrongRow("orders", "7", paid, paid.with("status", "new"))));

    assertThat(copy.failsTheDemo()).isTrue();
    assertThat(Report.of(List.of(copy)))
        .containsSubsequence(
            "2 (1 rolled back, 1 back after their delete)",
            "orders, id 7",
            "status = paid",
            "status = new");
  }
}
