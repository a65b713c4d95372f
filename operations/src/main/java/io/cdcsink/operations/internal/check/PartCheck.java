package io.cdcsink.operations.internal.check;

import io.cdcsink.check.Finding;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.tools.SinkView;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The findings of one part's own check, and whether the check came to its end. */
record PartCheck(List<Finding> findings, boolean wasReached) {
  /** A backstop, as at a run's start: each client has shorter limits of its own. */
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  /** Blocks. */
  static PartCheck of(Supplier<Flux<Finding>> check) {
    List<Finding> findings = new CopyOnWriteArrayList<>();
    try {
      Flux.defer(check)
          .doOnNext(findings::add)
          .then()
          .timeout(TIMEOUT, Mono.error(PartCheck::silence))
          .block();
      return new PartCheck(findings, true);
    } catch (RuntimeException e) {
      findings.add(Finding.problem(SinkView.reason(e) + "."));
      return new PartCheck(findings, false);
    }
  }

  private static UnavailableException silence() {
    return new UnavailableException("It has not answered for a minute. Check its address");
  }

  /** Whether the part has a check, which has connected. */
  boolean isConnected() {
    return wasReached
        && findings.stream().noneMatch(found -> found.kind() == Finding.Kind.NOT_CHECKED);
  }

  boolean hasProblem() {
    return findings.stream().anyMatch(Finding::isProblem);
  }
}
