package io.cdcsink.postgres;

import static java.util.Objects.requireNonNull;

import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.MissingRowException;
import io.cdcsink.failure.RetryLaterException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.SqlFailures;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.Outcome;
import io.r2dbc.postgresql.api.ErrorDetails;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import reactor.core.publisher.Mono;

/** Gets one batch's good writes committed, and finds each bad one's failure. */
final class Triage {
  private final Session session;
  private final Map<RowWrite, Outcome> outcomes = new HashMap<>();
  private final List<RowWrite> duplicates = new ArrayList<>();

  Triage(Session session) {
    this.session = session;
  }

  Outcome outcome(RowWrite write) {
    return requireNonNull(outcomes.get(write));
  }

  /** The writes that failed because another row has their unique value. */
  List<RowWrite> duplicates() {
    return duplicates;
  }

  /** Fails only for an outage or a wrong set-up. */
  Mono<Void> write(List<RowWrite> writes) {
    return Mono.defer(
        () -> {
          var attempt = new Attempt(session, writes);
          return writes.isEmpty()
              ? Mono.empty()
              : attempt
                  .run()
                  .doOnNext(refused -> committed(writes, refused))
                  .then()
                  .onErrorResume(error -> recover(writes, attempt, error));
        });
  }

  void committed(List<RowWrite> writes, Map<RowWrite, Guard> refused) {
    for (RowWrite write : writes) {
      Guard guard = refused.get(write);
      outcomes.put(write, guard == null ? Outcome.applied() : Outcome.stale(guard));
    }
  }

  private Mono<Void> recover(List<RowWrite> writes, Attempt attempt, Throwable error) {
    if (error instanceof Attempt.Unfit unmerged) {
      fail(unmerged.writes, new MissingRowException());
      return write(without(writes, unmerged.writes));
    }
    CdcException failure = SqlFailures.classify(error);
    ErrorDetails details = SqlFailures.details(error);
    var diagnosis = new Diagnosis(session, error);
    if (SqlFailures.mayComeFromOneRow(error)) {
      return diagnosis
          .requireSoundStatements(attempt.accepted())
          .then(
              Mono.defer(
                  () -> writes.size() > 1 ? halve(writes) : failAlone(writes, attempt, diagnosis)));
    }
    if (details == null
        || failure instanceof UnavailableException
        || failure instanceof SetupException) {
      return Mono.error(error);
    }
    if (writes.size() == 1) {
      if (SqlFailures.DUPLICATE.contains(details.getCode())) {
        duplicates.addAll(writes);
      }
      return failAlone(writes, attempt, diagnosis);
    }
    if (!details.getCode().equals(SqlFailures.FOREIGN_KEY)) {
      return halve(writes);
    }
    // Without the values in the server's text, which are those of just one of the rows.
    var later = new RetryLaterException(requireNonNull(failure.getMessage()), details.getMessage());
    return ForeignKey.blocked(session, details, attempt.accepted())
        .flatMap(blocked -> blocked.isEmpty() ? halve(writes) : setAside(writes, blocked, later));
  }

  private Mono<Void> failAlone(List<RowWrite> write, Attempt attempt, Diagnosis diagnosis) {
    return diagnosis
        .failureOfOneRow(attempt.accepted())
        .doOnNext(failure -> fail(write, failure))
        .then();
  }

  /** The rest may hold what the blocked writes wait for, so they get another try after it. */
  private Mono<Void> setAside(List<RowWrite> writes, List<RowWrite> blocked, CdcException failure) {
    List<RowWrite> rest = without(writes, blocked);
    fail(blocked, failure);
    return write(rest)
        .then(
            Mono.defer(
                () ->
                    rest.stream().anyMatch(write -> outcome(write) instanceof Outcome.Applied)
                        ? write(blocked)
                        : Mono.empty()));
  }

  private Mono<Void> halve(List<RowWrite> writes) {
    int middle = writes.size() / 2;
    return write(writes.subList(0, middle)).then(write(writes.subList(middle, writes.size())));
  }

  private void fail(List<RowWrite> writes, CdcException failure) {
    writes.forEach(write -> outcomes.put(write, Outcome.failed(failure)));
  }

  static List<RowWrite> without(List<RowWrite> writes, List<RowWrite> some) {
    Set<RowWrite> left = new HashSet<>(some);
    return writes.stream().filter(write -> !left.contains(write)).toList();
  }
}
