package io.cdcsink.debezium.internal.reader;

import static java.util.stream.Collectors.joining;

import io.cdcsink.debezium.internal.catalog.Coverage;
import io.cdcsink.debezium.internal.catalog.Finding;
import io.cdcsink.debezium.internal.catalog.Review;
import io.cdcsink.debezium.internal.catalog.Scope;
import io.cdcsink.debezium.internal.slot.SlotDatabase;
import io.cdcsink.failure.SetupException;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.status.Notice;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has the catalog reviewed, at each start and then every few seconds, and acts on the reviews. */
final class CatalogMonitor {
  private static final Logger log = LoggerFactory.getLogger(CatalogMonitor.class);
  private static final long PAUSE_NANOS = Duration.ofSeconds(1).toNanos();
  private static final int PAUSES_PER_REVIEW = 10;
  private static final int MAX_NOTICES = 100;
  private static final int MAX_PROBLEMS_SHOWN = 10;

  private final SlotDatabase database;
  private final Scope scope;
  private volatile List<Notice> notices = List.of();
  private volatile List<Finding> lastNotices = List.of();
  private volatile long nextReview;

  CatalogMonitor(SlotDatabase database, Scope scope) {
    this.database = database;
    this.scope = scope;
  }

  /** Called from any thread. */
  List<Notice> notices() {
    return notices;
  }

  boolean isReviewDue() {
    return System.nanoTime() - nextReview >= 0;
  }

  /** It blocks. A large catalog is read less often, so as not to load the source. */
  Review review(Coverage before) {
    long began = System.nanoTime();
    var review = new Review(database, scope, before);
    long now = System.nanoTime();
    nextReview =
        now + Math.max(PAUSE_NANOS, Math.min(now - began, PAUSE_NANOS) * PAUSES_PER_REVIEW);
    if (review.problems().isEmpty()) {
      note(review.notices());
    }
    return review;
  }

  /** What is so for as long as it lasts is said once. */
  private void note(List<Finding> found) {
    List<Notice> all =
        Stream.concat(
                notices.stream(),
                found.stream()
                    .filter(finding -> !lastNotices.contains(finding))
                    .map(finding -> new Notice(Instant.now(), finding.table(), finding.message())))
            .toList();
    notices = List.copyOf(all.subList(Math.max(0, all.size() - MAX_NOTICES), all.size()));
    lastNotices = found;
  }

  /** Like {@link #review}, and if nothing is wrong it has the publication hold the tables. */
  Review prepare(Coverage before) {
    Review review = review(before);
    if (!review.problems().isEmpty() || review.statements().isEmpty()) {
      return review;
    }
    String statements = String.join("; ", review.statements());
    log.info("Running {}", statements);
    database.execute(Session.SHORT_WAITS + statements);
    return review(review.coverage());
  }

  static SetupException refusal(Review review) {
    return new SetupException(
        review.problems().stream()
            .map(Finding::message)
            .distinct()
            .limit(MAX_PROBLEMS_SHOWN)
            .collect(joining("\n")));
  }
}
