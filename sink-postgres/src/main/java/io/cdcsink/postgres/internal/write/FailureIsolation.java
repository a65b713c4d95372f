package io.cdcsink.postgres.internal.write;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.MissingRowException;
import io.cdcsink.failure.RetryLaterException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.shared.Bisection;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.SqlFailures;
import io.cdcsink.postgres.internal.catalog.Definitions;
import io.cdcsink.postgres.internal.row.RowStatement;
import io.cdcsink.postgres.internal.row.RowWrite;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.Outcome;
import io.r2dbc.postgresql.api.ErrorDetails;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import reactor.core.publisher.Mono;

/** Gets one batch's good writes committed, and finds each bad write's failure. */
final class FailureIsolation {
  private static final Outcome APPLIED = Outcome.applied();

  private final Session session;
  private final Definitions definitions;
  private final FirstLoad load;
  private final Map<Change, Outcome> notApplied = new HashMap<>();
  private final List<RowWrite> duplicates = new ArrayList<>();

  FailureIsolation(Session session, Definitions definitions, FirstLoad load) {
    this.session = session;
    this.definitions = definitions;
    this.load = load;
  }

  /** For a change whose {@link #write} has completed, or that has been failed. */
  Outcome outcome(Change change) {
    return notApplied.isEmpty() ? APPLIED : notApplied.getOrDefault(change, APPLIED);
  }

  /** The writes that failed because another row has their unique value. */
  List<RowWrite> duplicates() {
    return duplicates;
  }

  /** Fails only for an outage, a wrong set-up or a table that has changed. */
  Mono<Void> write(List<RowWrite> writes) {
    if (writes.isEmpty()) {
      return Mono.empty();
    }
    var transaction = new WriteTransaction(session, definitions, writes);
    return Mono.defer(() -> transaction.run(load))
        .doOnNext(refused -> committed(writes, refused))
        .then()
        .onErrorResume(error -> recover(writes, transaction.accepted(), error));
  }

  void committed(List<RowWrite> writes, Map<RowWrite, Guard> refused) {
    if (!notApplied.isEmpty()) {
      writes.forEach(write -> notApplied.remove(write.change()));
    }
    refused.forEach((write, guard) -> notApplied.put(write.change(), Outcome.stale(guard)));
  }

  void fail(Change change, CdcException failure) {
    notApplied.put(change, Outcome.failed(failure));
  }

  private Mono<Void> recover(List<RowWrite> writes, List<RowStatement> tried, Throwable error) {
    if (error instanceof Rollback unmerged) {
      unmerged.writes.forEach(write -> fail(write.change(), new MissingRowException()));
      return write(without(writes, unmerged.writes));
    }
    CdcException failure = SqlFailures.classify(error);
    ErrorDetails details = SqlFailures.details(error);
    var locator = new ErrorLocator(session, error);
    Mono<Void> bisect =
        Bisection.retry(writes, this::write, write -> failAlone(write, tried, locator)).then();
    if (SqlFailures.mayComeFromOneRow(error)) {
      return locator.requireValidStatements(tried).then(bisect);
    }
    if (details == null
        || failure instanceof UnavailableException
        || failure instanceof SetupException) {
      return Mono.error(error);
    }
    if (writes.size() == 1 || !details.getCode().equals(SqlFailures.FOREIGN_KEY)) {
      return bisect;
    }
    // Without the values in the server's text, which are those of just one of the rows.
    var later = new RetryLaterException(requireNonNull(failure.getMessage()), details.getMessage());
    return ForeignKey.blocked(session, details, tried)
        .flatMap(blocked -> blocked.isEmpty() ? bisect : deferBlocked(writes, blocked, later));
  }

  private Mono<Void> failAlone(RowWrite write, List<RowStatement> tried, ErrorLocator locator) {
    if (SqlFailures.hasState(locator.error(), SqlFailures.DUPLICATE)) {
      duplicates.add(write);
    }
    return locator.failureOfOneRow(tried).doOnNext(failure -> fail(write.change(), failure)).then();
  }

  /** The other writes may hold the rows that the blocked ones wait for, so those are tried last. */
  private Mono<Void> deferBlocked(
      List<RowWrite> writes, List<RowWrite> blocked, CdcException failure) {
    List<RowWrite> rest = without(writes, blocked);
    blocked.forEach(write -> fail(write.change(), failure));
    return write(rest)
        .then(
            Mono.defer(
                () ->
                    rest.stream().anyMatch(write -> !notApplied.containsKey(write.change()))
                        ? write(blocked)
                        : Mono.empty()));
  }

  static List<RowWrite> without(List<RowWrite> writes, Collection<RowWrite> some) {
    Set<RowWrite> left = new HashSet<>(some);
    return left.isEmpty() ? writes : writes.stream().filter(one -> !left.contains(one)).toList();
  }
}
