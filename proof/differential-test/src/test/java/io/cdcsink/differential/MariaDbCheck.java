package io.cdcsink.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.differential.Result.Verdict;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class MariaDbCheck {

  @Test
  void throughEachStreamTheCopiesEqualTheirMariaDbSource() {
    try (var servers = new Servers()) {
      var tally =
          new Tally(
              Campaign.run(servers, Dialect.MARIADB, LongStream.rangeClosed(1, 6), 6)
                  .collectList()
                  .block());

      assertThat(tally.with(Verdict.FAILED)).isEmpty();
      assertThat(tally.with(Verdict.RIGHT).stream().map(Result::stream).distinct()).hasSize(3);
    }
  }
}
