package io.cdcsink.simulation.documents;

import io.cdcsink.Branch;
import io.cdcsink.CdcPipeline;
import io.cdcsink.documents.internal.definition.Definition;
import io.cdcsink.documents.internal.definition.Limits;
import io.cdcsink.documents.internal.stage.DocumentsStage;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.engine.Running;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.runtime.Environment;
import io.cdcsink.internal.engine.stages.TwoStages;
import io.cdcsink.simulation.Chance;
import io.cdcsink.simulation.Host;
import io.cdcsink.sink.Delivery;
import java.time.Duration;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/** One process, with both stages of the real engine and the real documents in it. */
final class Pod {
  final Host host;
  final Running run;
  private final Cluster cluster;
  private final int number;

  Pod(Cluster cluster, int number) {
    this.cluster = cluster;
    this.number = number;
    host = new Host(cluster.simulation.clock);
    Chance chance = cluster.chance;
    var definition = new Definition(cluster.trees.stream().map(Tree::shape).toList());
    var limits =
        new Limits(
            1 << 30, chance.oneOf(1, 2, 3, 50), chance.oneOf(3, 1_000), Duration.ofMillis(300));
    CdcPipeline pipeline =
        CdcPipeline.from(assignments -> new LogReader(cluster, this, assignments))
            .format(cluster.tables.format())
            .checkpointInterval(Duration.ofMillis(chance.oneOf(200, 1_000, 3_000)))
            .delivery(
                Delivery.defaults().withBackoff(Duration.ofMillis(50), Duration.ofMillis(500)))
            .documents(
                DocumentsStage.factory(
                    definition, name -> cluster.disk.storeOf(this, cluster.isShared), limits))
            .to(
                Branch.to(cluster.index.sinkOf(this))
                    .tables(cluster.trees.stream().map(Tree::name).toArray(String[]::new)));
    run = TwoStages.start(Plan.of(pipeline), new Environment(host, host, chance.split()));
    run.completion().subscribe(summary -> cluster.replace(this), this::failed);
  }

  private void failed(Throwable failure) {
    String message = String.valueOf(failure.getMessage());
    boolean isExpected =
        failure instanceof UnavailableException
            || message.startsWith("Cannot start")
            || message.contains("with other documents");
    cluster.simulation.check(
        this, isExpected, () -> "a run failed: " + message + " " + failure.getCause());
    cluster.replace(this);
  }

  /** A request to a server. Under faults it can be lost, fail and yet land, or land very late. */
  <T> Mono<T> call(Supplier<T> effect) {
    return Mono.create(
        reply -> {
          Chance chance = cluster.chance;
          boolean fails = cluster.hasFaults() && chance.percent(cluster.failureRate);
          if (fails) {
            host.after(
                chance.between(0, 20), () -> reply.error(new UnavailableException("it is down")));
          }
          if (fails && chance.percent(50)) {
            return;
          }
          cluster.simulation.count(fails ? "call fails then lands" : "call");
          int delay =
              chance.between(0, fails || (cluster.hasFaults() && chance.percent(2)) ? 1_500 : 8);
          cluster.simulation.clock.after(delay, () -> land(effect, fails ? null : reply));
        });
  }

  private <T> void land(Supplier<T> effect, MonoSink<T> reply) {
    Runnable answer;
    try {
      T result = effect.get();
      answer = () -> reply.success(result);
    } catch (CdcException e) {
      answer = () -> reply.error(e);
    }
    if (reply != null) {
      host.after(cluster.chance.between(0, 8), answer);
    }
  }

  Mono<Void> run(Runnable effect) {
    return call(() -> {
          effect.run();
          return true;
        })
        .then();
  }

  @Override
  public String toString() {
    return "#" + number;
  }
}
