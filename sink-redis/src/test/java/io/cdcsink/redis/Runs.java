package io.cdcsink.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.failure.SetupException;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Sink;
import io.cdcsink.status.Health;
import io.cdcsink.status.SinkSummary;
import io.cdcsink.testkit.MemoryDeadLetters;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.server.RedisServer;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.assertj.core.api.AbstractThrowableAssert;

/** Short ways to run a pipeline. */
final class Runs {
  static final Delivery QUICK_RETRIES =
      Delivery.defaults().withBackoff(Duration.ofMillis(20), Duration.ofMillis(200));

  private Runs() {}

  static String newTable() {
    return "t" + UUID.randomUUID().toString().substring(0, 8);
  }

  static SinkSummary deliver(Sink sink, TestChange... changes) {
    return CdcPipeline.from(MemorySource.of(changes)).to(sink).run().block().sink(sink.name());
  }

  static List<DeadLetter> deadLetters(Sink sink, TestChange... changes) {
    var queue = new MemoryDeadLetters();
    CdcPipeline.from(MemorySource.of(changes)).deadLetters(queue).to(sink).run().block();
    return queue.letters();
  }

  /** The failure of a run that must stop. */
  static AbstractThrowableAssert<?, ?> failureOf(Sink sink, TestChange... changes) {
    return assertThatThrownBy(() -> deliver(sink, changes)).isInstanceOf(SetupException.class);
  }

  static void awaitState(RunningPipeline run, Health.State state, String reason) {
    await()
        .atMost(Duration.ofSeconds(60))
        .untilAsserted(
            () -> {
              Health health = run.health();
              assertThat(health.state()).as(health.reason()).isEqualTo(state);
              assertThat(health.reason()).contains(reason);
            });
  }

  /** How often the server has run a command since its statistics were reset. */
  static int calls(RedisServer redis, String command) {
    Matcher calls =
        Pattern.compile("cmdstat_" + command + ":calls=(\\d+)")
            .matcher(String.valueOf(redis.command("INFO", "commandstats")));
    return calls.find() ? Integer.parseInt(calls.group(1)) : 0;
  }

  /** What is logged meanwhile. */
  static String logOf(Runnable work) {
    PrintStream original = System.err;
    var log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true, UTF_8));
    try {
      work.run();
    } finally {
      System.setErr(original);
    }
    return log.toString(UTF_8);
  }
}
