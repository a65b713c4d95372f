package io.cdcsink;

import io.cdcsink.failure.CdcException;
import io.cdcsink.internal.engine.Running;
import io.cdcsink.status.DeadLetterNote;
import io.cdcsink.status.Health;
import io.cdcsink.status.Notice;
import io.cdcsink.status.Outage;
import io.cdcsink.status.RunSummary;
import io.cdcsink.status.SinkStatus;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Mono;

/** The handle of one run. Thread-safe; only {@link #close()} blocks. */
public final class RunningPipeline implements AutoCloseable {
  private final Running run;
  private volatile boolean failureWasGiven;

  RunningPipeline(Running run) {
    this.run = run;
  }

  /** Whether the run is doing its work, and if not, why. */
  public Health health() {
    return run.health();
  }

  /** The number of unfinished records, up to the end of each partition that this run owns. */
  public Map<String, Long> lag() {
    return run.lag();
  }

  /** By name, in the pipeline's order. */
  public Map<String, SinkStatus> sinks() {
    return run.sinks();
  }

  /** The latest outage of each component that has had one, oldest first. */
  public List<Outage> outages() {
    return run.outages();
  }

  /** This run's last 50 dead letters, newest first. */
  public List<DeadLetterNote> recentDeadLetters() {
    return run.recentDeadLetters();
  }

  /** The last 50 migrations that this run saw change old rows, newest first. */
  public List<Notice> notices() {
    return run.notices();
  }

  /** The counts so far. */
  public RunSummary summary() {
    return run.summary();
  }

  /** Stops reading, but stays in the group and finishes what has been read. */
  public void pause() {
    run.setPaused(true);
  }

  /** Undoes {@link #pause()}. */
  public void resume() {
    run.setPaused(false);
  }

  /** Begins to drain, commit and close, and returns at once. */
  public void stop() {
    run.stop();
  }

  /** Gives the summary when the run has ended, or the {@link CdcException} that ended it. */
  public Mono<RunSummary> completion() {
    return run.completion().doOnError(failure -> failureWasGiven = true);
  }

  /**
   * Completes once every sink has finished the records that this run's partitions held at
   * subscription. A source that knows no end must fall quiet instead. The wait takes at least two
   * seconds, unless the source ends, and fails if the run fails or is stopped first.
   */
  public Mono<Void> caughtUp() {
    return run.caughtUp()
        .doOnError(
            e -> {
              if (health().state() == Health.State.FAILED) {
                failureWasGiven = true;
              }
            });
  }

  /**
   * Stops the run and waits for its end. Throws the {@link CdcException} that ended the run, unless
   * a subscriber of {@link #completion()} or {@link #caughtUp()} has been given that exception.
   */
  @Override
  public void close() {
    stop();
    run.completion().onErrorComplete().block();
    if (!failureWasGiven) {
      completion().block();
    }
  }
}
