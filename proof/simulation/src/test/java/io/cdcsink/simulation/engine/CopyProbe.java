package io.cdcsink.simulation.engine;

import static java.util.stream.Collectors.toMap;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.RowProbe;
import java.util.List;
import java.util.Map;
import java.util.Set;
import reactor.core.publisher.Mono;

/** Its witnesses behave as rows that never change again: only emptying their table removes them. */
record CopyProbe(World world, CopyMarks marks) implements RowProbe {

  @Override
  public Mono<List<Witness>> locate(List<Change> applied) {
    return Mono.just(applied.stream().map(this::witness).toList());
  }

  private Witness witness(Change change) {
    Event event = world.log.eventOf(change);
    return new Witness(
        event.table(),
        event.key() + world.copy.emptyingBefore(change),
        new Guard(change.version(), null, false));
  }

  @Override
  public Mono<List<Witness>> sample(Table table) {
    throw new UnsupportedOperationException("The copy has had marks from its start");
  }

  @Override
  public Mono<Map<String, String>> generations(Set<String> targets) {
    return Mono.just(targets.stream().collect(toMap(t -> t, world.copy.losses::generationOf)));
  }

  @Override
  public Mono<List<Stored>> find(List<Witness> witnesses) {
    return marks.call(() -> witnesses.stream().map(this::stored).toList());
  }

  private Stored stored(Witness witness) {
    boolean isThere = witness.row().endsWith(world.copy.losses.lastEmptying(witness.target()));
    return new Stored(isThere ? witness.guard() : null, null);
  }
}
