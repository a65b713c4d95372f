package io.cdcsink.benchmark;

import io.cdcsink.benchmark.destination.DelayProxy;
import io.cdcsink.benchmark.side.Side;
import io.cdcsink.benchmark.workload.KeyPattern;
import io.cdcsink.benchmark.workload.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** The cases that read a full topic as fast as they can. */
record Throughput(Rig rig, Lineup lineup, Report report) {
  private static final List<String> SMALL_HEAP = List.of("-Xmx256m");
  private static final Duration DELAY = Duration.ofMillis(2);

  void cold() throws Exception {
    try (Side launcher = lineup.sides.launcher(rig.options.launcher, rig.destination)) {
      for (KeyPattern pattern : rig.options.workloads) {
        Workload workload = rig.workload(pattern);
        compare(
            "cold",
            workload,
            () -> rig.cold(launcher, workload),
            () -> rig.cold(lineup.restartPeer(), workload));
      }
    }
  }

  void warm() throws Exception {
    for (KeyPattern pattern : rig.options.workloads) {
      compareWarm("warm", rig.workload(pattern));
    }
  }

  /** Both runs go through a proxy, so that the proxy's own CPU does not count as the delay's. */
  void delay() throws Exception {
    try (var far = new DelayProxy(rig.destination.url(), DELAY);
        var near = new DelayProxy(rig.destination.url(), Duration.ZERO)) {
      for (KeyPattern pattern : rig.options.workloads) {
        Workload workload = rig.workload(pattern);
        List<List<Rig.Result>> results =
            inTurns(
                List.of(
                    () -> rig.warm(lineup.ours(), workload, far.url()),
                    () -> rig.warm(lineup.ours(), workload, near.url())));
        report.rates(
            rig.scenario,
            DELAY.toMillis() + " ms delay",
            workload,
            results.get(0),
            "no delay",
            results.get(1));
      }
    }
  }

  /** With no schemas, which at ten times the size would make a topic of 10 GB. */
  void growth() throws Exception {
    Workload usual = rig.workload(KeyPattern.NEW).withSchemas(false);
    Workload tenfold = Workload.of(KeyPattern.NEW, 10 * usual.changes());
    try (Side side = lineup.oursWith(SMALL_HEAP)) {
      List<List<Rig.Result>> results =
          inTurns(
              List.of(
                  () -> rig.warm(side, usual),
                  () -> {
                    rig.destination.reset(tenfold);
                    return rig.withoutReset(side, tenfold);
                  }));
      report.rates(
          rig.scenario, "growth", tenfold, results.get(1), "a tenth of the size", results.get(0));
    }
  }

  void shapes() throws Exception {
    Workload usual = rig.workload(KeyPattern.NEW).withSchemas(false);
    try (Side side = lineup.oursWith(SMALL_HEAP)) {
      for (Workload shape :
          List.of(
              usual.named("200-tables").shaped(200, usual.columns()),
              usual.named("100-columns").shaped(1, 100))) {
        alone("shapes", shape, () -> rig.warm(side, shape));
      }
    }
  }

  void replay() throws Exception {
    for (KeyPattern pattern : rig.options.workloads) {
      Workload workload = rig.workload(pattern);
      rig.warm(lineup.ours(), workload);
      alone("already applied", workload, () -> rig.withoutReset(lineup.ours(), workload));
    }
    compareWarm("replay", Workload.staleReplay().withSchemas(rig.scenario.schemas));
  }

  /** The guards' cost is the bytes that cdcsink stores beyond the peer, for the same rows. */
  void storage() throws Exception {
    long ours = bytesPerKey(lineup.ours());
    report.table("Into", "cdcsink's bytes a key", "Peer", "Its bytes a key");
    if (lineup.hasPeer()) {
      report.row(rig.scenario, ours, lineup.peer().name(), bytesPerKey(lineup.peer()));
    } else {
      report.row(rig.scenario, ours, "", "");
    }
  }

  private long bytesPerKey(Side side) throws Exception {
    Workload workload = rig.workload(KeyPattern.NEW);
    rig.destination.reset(workload);
    long empty = rig.destination.bytes();
    rig.withoutReset(side, workload);
    return (rig.destination.bytes() - empty) / workload.keys();
  }

  private void compareWarm(String label, Workload workload) throws Exception {
    compare(
        label,
        workload,
        () -> rig.warm(lineup.ours(), workload),
        () -> rig.warm(lineup.peer(), workload));
  }

  private void compare(
      String label, Workload workload, Callable<Rig.Result> ours, Callable<Rig.Result> peer)
      throws Exception {
    if (!lineup.hasPeer()) {
      alone(label, workload, ours);
      return;
    }
    List<List<Rig.Result>> results = inTurns(List.of(ours, peer));
    report.rates(
        rig.scenario, label, workload, results.get(0), lineup.peer().name(), results.get(1));
  }

  private void alone(String label, Workload workload, Callable<Rig.Result> ours) throws Exception {
    report.rates(rig.scenario, label, workload, inTurns(List.of(ours)).get(0), "", List.of());
  }

  /** Gives each turn's results. Turns alternate, so that a machine that drifts slows them all. */
  private List<List<Rig.Result>> inTurns(List<Callable<Rig.Result>> turns) throws Exception {
    List<List<Rig.Result>> results = new ArrayList<>();
    turns.forEach(turn -> results.add(new ArrayList<>()));
    for (int i = 0; i < rig.options.runs * turns.size(); i++) {
      results.get(i % turns.size()).add(turns.get(i % turns.size()).call());
    }
    return results;
  }
}
