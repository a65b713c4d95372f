package io.cdcsink.internal.engine;

import io.cdcsink.status.DeadLetterNote;
import io.cdcsink.status.Health;
import io.cdcsink.status.Notice;
import io.cdcsink.status.Outage;
import io.cdcsink.status.RunSummary;
import io.cdcsink.status.SinkStatus;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Mono;

/** What a handle needs of a run, whether the run has one stage or two. Thread-safe. */
public interface Running {
  Health health();

  Map<String, Long> lag();

  Map<String, SinkStatus> sinks();

  List<DeadLetterNote> recentDeadLetters();

  List<Outage> outages();

  List<Notice> notices();

  RunSummary summary();

  void setPaused(boolean paused);

  void stop();

  Mono<RunSummary> completion();

  Mono<Void> caughtUp();
}
