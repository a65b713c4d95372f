package io.cdcsink.internal.tools;

import static java.util.stream.Collectors.toSet;

import io.cdcsink.check.Finding;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.plan.Revisions;
import io.cdcsink.internal.engine.plan.SecondStage;
import io.cdcsink.internal.engine.progress.Continuity;
import io.cdcsink.internal.marks.LossCheck;
import io.cdcsink.internal.marks.MarkRecovery;
import io.cdcsink.internal.revision.Revision;
import io.cdcsink.sink.Marks;
import io.cdcsink.source.Partition;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The checks that a run makes of its checkpoints and marks, with nothing written. Blocks. */
public final class StartCheck {
  private static final Duration MARKS_TIMEOUT = Duration.ofSeconds(15);

  private final Plan plan;
  private final Revision revision;
  private final List<Partition> partitions;
  private volatile boolean isBackfilled;

  /** Each partition has its checkpoint. */
  public StartCheck(PipelineView pipeline, List<Partition> partitions) {
    plan = pipeline.plan;
    revision = Revisions.of(plan);
    this.partitions = partitions;
  }

  /** Reads the marks of a sink that its check has left connected. Any thread may call this. */
  public List<Finding> ofMarks(SinkView sink) {
    boolean isFirstStage = plan.routes().contains(sink.route);
    Marks marks =
        isFirstStage && !sink.name().equals(SecondStage.STATE) ? sink.sink().marks() : null;
    if (marks == null || partitions.isEmpty()) {
      return List.of();
    }
    var check = new LossCheck(plan.name(), sink.sink(), marks, sink::takes);
    Set<String> names = partitions.stream().map(Partition::name).collect(toSet());
    if (refusal(Map.of()) != null) {
      Map<String, Checkpoint> left =
          Mono.defer(() -> check.leftByBackfill(names))
              .timeout(MARKS_TIMEOUT)
              .onErrorComplete()
              .block();
      if (left != null && refusal(left) == null) {
        isBackfilled = true;
      }
      return List.of();
    }
    List<MarkRecovery.Start> starts =
        partitions.stream().map(p -> new MarkRecovery.Start(p, p.checkpoint())).toList();
    Flux<Finding> loss =
        Mono.defer(() -> check.hasLostRows(starts))
            .filter(lost -> lost)
            .map(
                lost ->
                    Finding.advice(
                        "The copy has lost rows. The next run reads the log again for them."))
            .timeout(MARKS_TIMEOUT)
            .flux();
    return Finding.orRefusal(loss)
        .onErrorReturn(Finding.notChecked("Its marks were not read, so lost rows would go unseen."))
        .toStream()
        .toList();
  }

  /** A changed pipeline or a replaced log. Call it after {@link #ofMarks}. */
  public List<Finding> ofCheckpoints() {
    String refusal = isBackfilled ? null : refusal(Map.of());
    return refusal == null ? List.of() : List.of(Finding.problem(refusal));
  }

  private @Nullable String refusal(Map<String, Checkpoint> leftByBackfill) {
    try {
      Continuity.preview(plan, revision, partitions, leftByBackfill);
      return null;
    } catch (SetupException e) {
      return e.getMessage();
    }
  }
}
