package io.cdcsink.internal.migration;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Table;
import io.cdcsink.status.Notice;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run's latest notices, each of which it logs once. Thread-safe. */
public final class Notices {
  private static final Logger log = LoggerFactory.getLogger(Notices.class);
  private static final int KEPT = 50;

  private final Supplier<Instant> clock;
  private volatile List<Seen> newestFirst = List.of();
  private Set<Notice> lastFromSource = Set.of();

  /** {@code before} is a time by which the migration had happened. */
  private record Seen(Notice notice, Instant before, boolean isCleared) {}

  public Notices(Supplier<Instant> clock) {
    this.clock = clock;
  }

  public List<Notice> recent() {
    return newestFirst.stream().filter(seen -> !seen.isCleared).map(Seen::notice).toList();
  }

  public boolean hasAny() {
    return !newestFirst.isEmpty() && !recent().isEmpty();
  }

  /** Clears each notice whose table, by its name, has been filled since a time. */
  public synchronized void clear(BiPredicate<String, Instant> wasFilledSince) {
    newestFirst =
        newestFirst.stream()
            .map(
                seen ->
                    new Seen(
                        seen.notice,
                        seen.before,
                        seen.isCleared || wasFilledSince.test(seen.notice.table(), seen.before)))
            .toList();
  }

  /** Takes the source's whole list, most of which it has taken before. */
  public synchronized void addFromSource(List<Notice> notices) {
    notices.stream()
        .filter(notice -> !lastFromSource.contains(notice))
        .forEach(notice -> add(notice, notice.time()));
    lastFromSource = Set.copyOf(notices);
  }

  /** Each partition of the table's topic shows the same migration. */
  synchronized void addFromStream(Table table, @Nullable Instant sourceTime, String message) {
    String name = table.toString();
    if (newestFirst.stream()
        .map(Seen::notice)
        .noneMatch(n -> n.table().equals(name) && n.message().equals(message))) {
      add(new Notice(clock.get(), name, message), requireNonNullElse(sourceTime, clock.get()));
    }
  }

  private void add(Notice notice, Instant before) {
    log.warn("Old rows of {} may differ from the source. {}", notice.table(), notice.message());
    newestFirst =
        Stream.concat(Stream.of(new Seen(notice, before, false)), newestFirst.stream())
            .limit(KEPT)
            .toList();
  }
}
