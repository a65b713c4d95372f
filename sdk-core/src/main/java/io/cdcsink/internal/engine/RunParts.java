package io.cdcsink.internal.engine;

import io.cdcsink.failure.CdcException;
import io.cdcsink.internal.engine.delivery.DeadLetters;
import io.cdcsink.internal.engine.delivery.LargeWrites;
import io.cdcsink.internal.engine.delivery.SinkBuffer;
import io.cdcsink.internal.engine.intake.Dispatcher;
import io.cdcsink.internal.engine.intake.FlowControl;
import io.cdcsink.internal.engine.intake.Intake;
import io.cdcsink.internal.engine.intake.Partitions;
import io.cdcsink.internal.engine.metrics.Gauges;
import io.cdcsink.internal.engine.metrics.RecordCounts;
import io.cdcsink.internal.engine.monitor.Monitor;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.plan.Revisions;
import io.cdcsink.internal.engine.progress.Committer;
import io.cdcsink.internal.engine.progress.Lease;
import io.cdcsink.internal.engine.progress.MarkKeeper;
import io.cdcsink.internal.engine.progress.NoticeClearer;
import io.cdcsink.internal.engine.runtime.Loop;
import io.cdcsink.internal.engine.runtime.Outages;
import io.cdcsink.internal.engine.runtime.Retrier;
import io.cdcsink.internal.migration.Notices;
import io.cdcsink.internal.revision.Revision;
import io.cdcsink.source.SourceReader;
import io.cdcsink.status.RunSummary;
import io.cdcsink.status.SinkSummary;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Builds the parts of one run and connects them. {@link Run} decides when each part acts. */
final class RunParts {
  final Outages outages;
  final Notices notices;
  final Connections connections;
  final Lease lease;
  final DeadLetters deadLetters;
  final Partitions partitions;
  final Monitor monitor;
  final NoticeClearer noticeClearer;
  final @Nullable StateWatch stateWatch;

  private final Plan plan;
  private final Loop loop;
  private final Consumer<CdcException> fail;
  private final Retrier retrier;
  private final RecordCounts records;
  private final List<SinkBuffer> sinks = new ArrayList<>();

  /** {@code fail} stops the run after draining. */
  RunParts(
      Plan plan,
      Loop loop,
      Gauges.Shared gauges,
      Supplier<Map<String, Long>> endOffsets,
      Consumer<CdcException> fail) {
    this.plan = plan;
    this.loop = loop;
    this.fail = fail;
    outages = new Outages(loop::now);
    retrier = new Retrier(loop, outages);
    notices = new Notices(loop::now);
    records = new RecordCounts(plan);
    connections = new Connections(plan, loop);
    lease = new Lease(plan, loop);
    deadLetters = new DeadLetters(plan, loop, retrier, fail);
    Revision revision = Revisions.of(plan);
    var largeWrites = new LargeWrites();
    for (int i = 0; i < plan.routes().size(); i++) {
      MarkKeeper marks = MarkKeeper.of(plan, i, revision, loop, outages, fail);
      sinks.add(new SinkBuffer(plan, i, marks, deadLetters, largeWrites, loop, outages, fail));
    }
    partitions = new Partitions(plan, revision, sinks, notices, loop);
    monitor = new Monitor(partitions, sinks, endOffsets, loop, outages, gauges);
    noticeClearer = new NoticeClearer(notices, partitions.markKeepers(), loop);
    // The state is the last route.
    stateWatch =
        plan.documents() == null
            ? null
            : new StateWatch(partitions, sinks.get(sinks.size() - 1), loop, retrier, fail);
  }

  /** Opens a reader of the source, with the parts that last as long as that reader. */
  Reading openReader(Consumer<CdcException> abort) {
    SourceReader reader = plan.source().open(partitions);
    connections.setReader(reader);
    var flow = new FlowControl(sinks, loop);
    var dispatcher = new Dispatcher(plan, sinks, deadLetters, records, loop, partitions::sweeps);
    var intake = new Intake(reader, partitions, flow, dispatcher, loop, retrier, fail);
    var committer = new Committer(plan, reader, partitions::ledgers, loop, outages, fail);
    return new Reading(
        reader, intake, committer, partitions, sinks, flow, deadLetters, loop, abort);
  }

  void publishCounts() {
    sinks.forEach(sink -> sink.counts().publish());
  }

  RunSummary summary(Duration elapsed) {
    Map<String, SinkSummary> bySink = new LinkedHashMap<>();
    sinks.forEach(sink -> bySink.put(sink.route().name(), sink.counts().summary()));
    return new RunSummary(records.read(), records.skipped(), bySink, elapsed);
  }
}
