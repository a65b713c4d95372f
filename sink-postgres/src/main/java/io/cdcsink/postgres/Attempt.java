package io.cdcsink.postgres;

import io.cdcsink.postgres.internal.Session;
import io.cdcsink.sink.Guard;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** One transaction that writes rows with their guards, all or none. */
final class Attempt {
  /** UTC is the zone of a time that names none. */
  static final String SETTINGS = "SET LOCAL TimeZone = 'UTC'; SET CONSTRAINTS ALL DEFERRED;";

  private final Session session;
  private final List<RowWrite> writes;
  private volatile List<RowGroup> accepted = List.of();

  /** Rolls an attempt back, guards and all, because these of its writes cannot be applied. */
  static final class Unfit extends RuntimeException {
    private static final long serialVersionUID = 1;

    final transient List<RowWrite> writes;

    Unfit(List<RowWrite> writes) {
      super(null, null, false, false);
      this.writes = writes;
    }
  }

  Attempt(Session session, List<RowWrite> writes) {
    this.session = session;
    this.writes = writes;
  }

  /** Gives the writes that their guards refused. A partial change that finds no row is unfit. */
  Mono<Map<RowWrite, Guard>> run() {
    return run(group -> Mono.empty());
  }

  /** Like {@link #run()}, with a search for more unfit writes once all the rows are written. */
  Mono<Map<RowWrite, Guard>> run(Function<RowGroup, Mono<List<RowWrite>>> check) {
    // Encoded here: not on the driver's thread, and before any lock is held.
    NewGuards guards = NewGuards.of(writes);
    List<RowGroup> all = RowGroup.of(writes, RowWrite::shape);
    return session.transaction(
        SETTINGS + Guards.holdFloors(writes) + Session.SHORT_WAITS,
        () ->
            Guards.advance(session, guards)
                .delayUntil(
                    refused -> groups(all, refused).flatMap(groups -> writeRows(groups, check))));
  }

  /** With the guards locked, since a key's former writer may just have carried another column. */
  private Mono<List<RowGroup>> groups(List<RowGroup> all, Map<RowWrite, Guard> refused) {
    List<RowWrite> rest = writes.stream().filter(write -> !refused.containsKey(write)).toList();
    return CarriedColumns.clearing(session, rest)
        .map(
            shapes ->
                refused.isEmpty() && shapes.isEmpty()
                    ? all
                    : RowGroup.of(rest, write -> shapes.getOrDefault(write, write.shape())));
  }

  /** What the guards let through, even if the attempt then failed. */
  List<RowGroup> accepted() {
    return accepted;
  }

  private Mono<Void> writeRows(
      List<RowGroup> groups, Function<RowGroup, Mono<List<RowWrite>>> check) {
    accepted = groups;
    return Flux.fromIterable(accepted)
        .concatMap(group -> group.apply(session))
        .concatWith(Flux.fromIterable(accepted).concatMap(check))
        .flatMapIterable(unfit -> unfit)
        .collectList()
        .flatMap(unfit -> unfit.isEmpty() ? Mono.empty() : Mono.error(new Unfit(unfit)));
  }
}
