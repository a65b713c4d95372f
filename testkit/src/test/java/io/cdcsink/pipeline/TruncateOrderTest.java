package io.cdcsink.pipeline;

import static io.cdcsink.testkit.TestChange.insert;
import static io.cdcsink.testkit.TestChange.truncate;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.CdcPipeline;
import io.cdcsink.failure.RetryLaterException;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class TruncateOrderTest {
  @Test
  void aHeldChangeOfATruncatesOwnVersionIsNotWrittenAfterIt() {
    var first = new AtomicBoolean(true);
    MemorySink sink =
        MemorySink.create()
            .failing(change -> first.getAndSet(false) ? new RetryLaterException("locked") : null);
    var source = MemorySource.of(insert("t", 1).at(5), truncate("t").at(5), insert("t", 2).at(5));

    CdcPipeline.from(source).dedupe().to(sink).run().block();

    assertThat(sink.rows("t")).containsOnlyKeys("2");
  }
}
