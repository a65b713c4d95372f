package io.cdcsink.benchmark;

import io.cdcsink.benchmark.destination.Destination;
import io.cdcsink.benchmark.side.Side;
import io.cdcsink.benchmark.side.Sides;
import io.cdcsink.benchmark.workload.Workload;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The cases that read a full topic as fast as they can. */
record Throughput(Rig rig, Report report) {
  private static final String SMALL_HEAP = "256m";

  private interface Turn {
    Rig.Run take(Side side) throws Exception;
  }

  void speed() throws Exception {
    report.speedTable("Speed: " + rig.kind);
    boolean both =
        rig.options.schemas == null
            && (rig.kind == Destination.Kind.NONE || rig.kind == Destination.Kind.REDIS);
    for (boolean schemas : both ? List.of(false, true) : List.of(rig.schemas())) {
      try (Sides sides = rig.everyone(schemas)) {
        Workload hot = Workload.hot(rig.options.changes).withSchemas(schemas);
        Workload distinct = Workload.distinct(rig.options.changes).withSchemas(schemas);
        rig.warmUp(sides, hot);
        rig.warmUp(sides, distinct);
        compare(sides, distinct);
        compare(sides, hot);
      }
    }
  }

  /** With no schemas, which at ten times the size would make a topic of 10 GB. */
  void growth() throws Exception {
    report.speedTable("Growth in a heap of " + SMALL_HEAP + ": " + rig.kind);
    try (Sides sides = rig.ours(SMALL_HEAP)) {
      Workload usual = Workload.distinct(rig.options.changes);
      rig.warmUp(sides, usual);
      compare(sides, usual);
      compare(sides, Workload.distinct(10 * rig.options.changes).named("tenfold"));
    }
  }

  void shapes() throws Exception {
    report.speedTable("Shapes in a heap of " + SMALL_HEAP + ": " + rig.kind);
    Workload usual = Workload.distinct(rig.options.changes);
    try (Sides sides = rig.ours(SMALL_HEAP)) {
      rig.warmUp(sides, usual);
      compare(sides, usual.named("200-tables").shaped(200, usual.columns()));
      compare(sides, usual.named("100-columns").shaped(1, 100));
    }
  }

  void replay() throws Exception {
    report.speedTable("Replay: " + rig.kind);
    Workload stale = Workload.staleReplay().withSchemas(rig.schemas());
    Workload distinct = Workload.distinct(rig.options.changes).withSchemas(rig.schemas());
    try (Sides sides = rig.everyone(rig.schemas())) {
      rig.warmUp(sides, stale);
      compare(sides, stale);
      List<Side> ours = sides.all().stream().filter(Side::isOurs).toList();
      for (Workload workload :
          List.of(distinct, Workload.hot(rig.options.changes).withSchemas(rig.schemas()))) {
        report.counts(ours.get(0), rig.run(ours.get(0), workload).wrongRows());
        report.speeds(
            workload.label() + ", already applied",
            workload,
            inTurns(ours, side -> rig.runOverWhatIsThere(side, workload)));
      }
    }
  }

  /** The guards' cost is what we store beyond the plain loop, which writes the same rows. */
  void storage() throws Exception {
    report.table("Storage: " + rig.kind, "Side", "Bytes a key");
    Workload workload = Workload.distinct(rig.options.changes);
    try (Sides sides = rig.ours(rig.options.heap)) {
      sides.addPlainLoop();
      for (Side side : sides.all()) {
        rig.destination.reset(workload);
        long empty = rig.destination.bytes();
        if (report.counts(side, rig.runOverWhatIsThere(side, workload).wrongRows())) {
          report.row(side.name(), (rig.destination.bytes() - empty) / workload.keys());
        }
      }
    }
  }

  private void compare(Sides sides, Workload workload) throws Exception {
    report.speeds(
        workload.label(), workload, inTurns(sides.all(), side -> rig.run(side, workload)));
  }

  /** Sides alternate, so that a machine that drifts slows them all. */
  private Map<Side, List<Rig.Run>> inTurns(List<Side> sides, Turn turn) throws Exception {
    Map<Side, List<Rig.Run>> runs = new LinkedHashMap<>();
    for (int i = 0; i < rig.options.runs; i++) {
      for (Side side : sides) {
        runs.computeIfAbsent(side, first -> new ArrayList<>()).add(turn.take(side));
      }
    }
    return runs;
  }
}
