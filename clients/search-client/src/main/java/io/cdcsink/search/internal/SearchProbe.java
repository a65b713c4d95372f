package io.cdcsink.search.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Json;
import io.cdcsink.change.Table;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.search.internal.document.Addresses;
import io.cdcsink.search.internal.document.Scroll;
import io.cdcsink.search.internal.guard.ChangeWrite;
import io.cdcsink.search.internal.guard.Documents;
import io.cdcsink.search.internal.guard.Documents.Address;
import io.cdcsink.search.internal.guard.Documents.Found;
import io.cdcsink.search.internal.guard.Documents.Lookup;
import io.cdcsink.search.internal.guard.StoredGuards;
import io.cdcsink.search.internal.http.ServerError;
import io.cdcsink.search.internal.index.Catalog;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.RowProbe;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Looks witnesses up. A witness's row is its id, its routing and the id of its table's floor. */
record SearchProbe(Supplier<Session> session) implements RowProbe {
  private static final int SAMPLES = 3;

  @Override
  public Mono<List<Witness>> locate(List<Change> applied) {
    return Mono.fromSupplier(
        () ->
            applied.stream()
                .map(c -> witness(session.get().addresses().of(c), c.table(), Guard.of(c)))
                .toList());
  }

  private static Witness witness(Address address, Table table, Guard guard) {
    String floor = StoredGuards.floorOf(address.index(), table).id();
    return new Witness(
        address.index(),
        Json.of(Arrays.asList(address.id(), address.routing(), floor)).text(),
        guard);
  }

  @Override
  public Mono<List<Witness>> sample(Table table) {
    return Mono.fromSupplier(() -> session.get().addresses().only(table))
        .doOnNext(target -> Addresses.checkIndex(target, table))
        .flatMap(target -> new Catalog(session.get().connection()).describe(target))
        .onErrorMap(ServerError.class, error -> error.toSetupFailure("of " + table))
        .doOnNext(index -> session.get().users().see(index))
        .flatMap(index -> new Scroll(session.get().connection(), index.target()).someGuards())
        .flatMapIterable(hits -> hits)
        .filter(hit -> StoredGuards.isFrom(hit.source(), table))
        .mapNotNull(
            hit -> {
              Guard guard = StoredGuards.read(hit.source(), hit.address().index());
              return guard == null ? null : witness(hit.address(), table, guard);
            })
        .take(SAMPLES)
        // The table has many targets, or is not for this sink, which may not even read its index.
        .onErrorComplete(e -> e instanceof SetupException || e instanceof BadChangeException)
        .collectList();
  }

  @Override
  public Mono<Map<String, String>> generations(Set<String> targets) {
    return Mono.defer(() -> session.get().indices().generations(targets));
  }

  @Override
  public Mono<List<Stored>> find(List<Witness> witnesses) {
    return Mono.defer(
            () ->
                session
                    .get()
                    .readWhatExists(witnesses.stream().flatMap(SearchProbe::lookups).toList()))
        .map(
            read ->
                IntStream.range(0, witnesses.size())
                    .mapToObj(i -> stored(witnesses.get(i), read.subList(3 * i, 3 * i + 3)))
                    .toList());
  }

  private static Stream<Lookup> lookups(Witness witness) {
    var parts = (List<?>) requireNonNull(Json.parse(witness.row()).value());
    var address = new Address(witness.target(), (String) parts.get(0), (String) parts.get(1));
    var floor = new Address(StoredGuards.SIDE_INDEX, (String) parts.get(2), null);
    return Stream.of(address, StoredGuards.tombstoneOf(address), floor)
        .map(p -> new Lookup(p, false));
  }

  private static Stored stored(Witness witness, List<Documents.Stored> read) {
    Guard row =
        read.get(0) instanceof Found found
            ? requireNonNullElse(found.guard(), witness.guard())
            : null;
    return new Stored(row, newer(guard(read.get(1)), guard(read.get(2))));
  }

  private static @Nullable Guard guard(Documents.Stored stored) {
    return stored instanceof Found found ? found.guard() : null;
  }

  private static @Nullable Guard newer(@Nullable Guard one, @Nullable Guard other) {
    return one == null || (other != null && ChangeWrite.isBelow(one, other)) ? other : one;
  }
}
