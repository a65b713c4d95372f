package io.cdcsink.elasticsearch;

import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.lookup.Lookup;
import io.cdcsink.search.internal.guard.Documents;
import io.cdcsink.simulation.Chance;
import io.cdcsink.simulation.Host;
import io.cdcsink.simulation.Simulation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import reactor.core.publisher.Mono;

/**
 * One writer's way to the node. Each item of a request lands by itself, so any two requests can
 * interleave. Items are delayed, refused and duplicated, and answers are lost after landing.
 */
@SuppressWarnings("StaticAssignmentOfThrowable") // a stack trace for each would slow every seed
final class ModelDocuments implements Documents {
  /** The guard rests on this: from a read to the landing of its write is less than gc_deletes. */
  private static final int MAX_DELAY = ModelNode.GC_DELETES / 8;

  private static final UnavailableException UNAVAILABLE = new UnavailableException("injected");

  private final GuardWorld world;
  private final Simulation simulation;
  private final Chance chance;
  private final Host host;

  ModelDocuments(GuardWorld world, Host host) {
    this.world = world;
    this.simulation = world.simulation;
    this.chance = simulation.chance;
    this.host = host;
  }

  @Override
  public Mono<List<Stored>> read(List<Lookup> lookups) {
    return request(lookups, world.node::get, new Failed(UNAVAILABLE));
  }

  @Override
  public Mono<List<Result>> write(List<Write> writes) {
    return request(writes, world::land, new Failed(UNAVAILABLE));
  }

  private <I, A> Mono<List<A>> request(List<I> items, Function<I, A> effect, A failure) {
    if (items.isEmpty()) {
      return Mono.just(List.of());
    }
    return Mono.create(
        sink -> {
          List<A> answers = new ArrayList<>(Collections.nCopies(items.size(), failure));
          int last = 0;
          for (int i = 0; i < items.size(); i++) {
            int index = i;
            int delay = delay();
            last = Math.max(last, delay);
            if (!mishap("item refused")) {
              simulation.clock.after(
                  delay, () -> answers.set(index, effect.apply(items.get(index))));
            }
            if (mishap("item duplicated")) {
              simulation.clock.after(
                  chance.between(0, MAX_DELAY), () -> duplicate(effect, items.get(index)));
            }
          }
          if (mishap("answer lost")) {
            host.after(chance.between(0, last), () -> sink.error(UNAVAILABLE));
          } else {
            host.after(last + delay(), () -> sink.success(answers));
          }
        });
  }

  @SuppressWarnings("ReturnValueIgnored") // nobody waits for a duplicate's answer
  private static <I> void duplicate(Function<I, ?> effect, I item) {
    effect.apply(item);
  }

  private int delay() {
    return chance.between(0, chance.percent(world.slowness) ? MAX_DELAY : 20);
  }

  private boolean mishap(String name) {
    boolean strikes = !world.isCalm() && chance.percent(world.mishaps);
    if (strikes) {
      simulation.count(name);
    }
    return strikes;
  }
}
