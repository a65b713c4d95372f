package io.cdcsink.operations;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.sink.Guard;
import io.cdcsink.status.SinkSummary;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the tools report. Users see only the interfaces, which can therefore grow. */
@SuppressWarnings("MissingOverride") // every component is an accessor of its interface
final class Results {
  private Results() {}

  record VerificationValue(
      long records, Map<String, Verification.CopyReport> copies, List<String> caveats)
      implements Verification {}

  record CopyReportValue(
      long expected,
      long missing,
      long different,
      long extra,
      long inFlight,
      long expired,
      long unjudged,
      long repaired,
      List<Verification.Difference> examples)
      implements Verification.CopyReport {}

  record DifferenceValue(
      Verification.Kind kind, @Nullable String table, String key, List<String> columns)
      implements Verification.Difference {}

  record StreamSummaryValue(
      long records,
      long skipped,
      Map<String, String> formats,
      Map<String, Long> undecodable,
      Map<String, StreamSummary.TableSummary> tables,
      List<StreamSummary.Period> timeline,
      List<StreamSummary.StaleChange> staleExamples,
      Map<String, Long> matches)
      implements StreamSummary {}

  record TableSummaryValue(
      Map<Operation, Long> operations,
      long keyless,
      long replayed,
      long stale,
      long rows,
      long rolledBack,
      long resurrected,
      long lost)
      implements StreamSummary.TableSummary {}

  record PeriodValue(Instant start, Duration length, Map<Operation, Long> operations)
      implements StreamSummary.Period {}

  record StaleChangeValue(
      String position, String table, String key, String version, String newerVersion)
      implements StreamSummary.StaleChange {}

  record SeenValue(String position, Inspection.Arrival arrival, Change change)
      implements Inspection.Seen {}

  record GroupValue(
      @Nullable String sink,
      @Nullable String table,
      String reason,
      long count,
      Instant first,
      Instant last,
      List<String> examples)
      implements DeadLetters.Group {}

  record ListingValue(List<DeadLetters.Group> groups, long damaged)
      implements DeadLetters.Listing {}

  record RedrivenValue(
      long resolved, long mended, long failedAgain, long refused, Map<String, SinkSummary> sinks)
      implements DeadLetters.Redriven {}

  record StandingValue(
      String partition,
      @Nullable Checkpoint checkpoint,
      @Nullable Long first,
      @Nullable Long end,
      @Nullable String problem)
      implements Checkpoints.Standing {}

  record MoveValue(String partition, @Nullable Long from, @Nullable Long to)
      implements Checkpoints.Move {}

  record KeyStateValue(boolean hasRow, @Nullable Guard guard, @Nullable Guard floor)
      implements Guards.KeyState {}
}
