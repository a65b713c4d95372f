package io.cdcsink.source;

import static java.util.Objects.requireNonNull;

import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.internal.StoredFormats;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Makes an exact cursor out of a time. Each poll asks from the last time again, and passes over the
 * records that it has had only if they are provably the same ones. Else it repeats them.
 */
record TimePager(
    BiFunction<Instant, Integer, Mono<List<SourceRecord>>> recordsFrom,
    Function<SourceRecord, Instant> timeOf,
    int pageSize) {
  static final int MAX_TIES = 100_000;

  /** The last time read, how many records had it, and a digest of those in any order. */
  private record Cursor(Instant time, int ties, long digest) {
    private static final int FORMAT = 1;

    static Cursor parse(String text) {
      if (text.isEmpty()) {
        return new Cursor(Instant.EPOCH, 0, 0);
      }
      try {
        String[] parts = text.split(" ", -1);
        StoredFormats.requireKnown("The checkpoint's cursor", Integer.parseInt(parts[0]), FORMAT);
        return new Cursor(
            Instant.parse(parts[1]), Integer.parseInt(parts[2]), Long.parseLong(parts[3]));
      } catch (DateTimeParseException | NumberFormatException | IndexOutOfBoundsException e) {
        throw new SetupException(
            "The checkpoint's cursor is not one that PollingSource.byTime wrote. Reset it.", e);
      }
    }

    String text() {
      return FORMAT + " " + time + " " + ties + " " + digest;
    }
  }

  Mono<PolledPage> pageAfter(String text) {
    Cursor cursor = Cursor.parse(text);
    if (cursor.ties > MAX_TIES) {
      throw new SetupException(
          ("More than %d records have the time %s. Page by something unique, with"
                  + " PollingSource.builder.")
              .formatted(MAX_TIES, cursor.time));
    }
    return page(cursor)
        .flatMap(
            page ->
                page.isCaughtUp() && cursor.ties > 1 ? failIfStuck(cursor, page) : Mono.just(page));
  }

  private Mono<PolledPage> page(Cursor cursor) {
    // Doubling keeps the cost of a long run of ties linear.
    return fetch(cursor.time, cursor.ties + Math.max(pageSize, cursor.ties))
        .map(
            records -> {
              boolean sameStart =
                  records.size() >= cursor.ties
                      && digest(records.subList(0, cursor.ties)) == cursor.digest;
              return PolledPage.of(
                  sameStart ? records.subList(cursor.ties, records.size()) : records,
                  (records.isEmpty() ? cursor : after(records)).text());
            });
  }

  /** A server that caps its pages looks caught up inside a long run of ties. */
  private Mono<PolledPage> failIfStuck(Cursor cursor, PolledPage caughtUp) {
    return recordsFrom
        .apply(cursor.time.plusNanos(1), 1)
        .filter(later -> later.stream().anyMatch(record -> time(record).isAfter(cursor.time)))
        // The later record may have come only now.
        .flatMap(later -> page(cursor))
        .doOnNext(
            again -> {
              if (again.isCaughtUp()) {
                throw new SetupException(
                    ("The log gives no more than %d records from %s on, though it has more. Have"
                            + " the function honour its limit, or page by something unique with"
                            + " PollingSource.builder.")
                        .formatted(cursor.ties, cursor.time));
              }
            })
        .defaultIfEmpty(caughtUp);
  }

  private Mono<List<SourceRecord>> fetch(Instant from, int limit) {
    return recordsFrom
        .apply(from, limit)
        .defaultIfEmpty(List.of())
        .doOnNext(records -> requireOrder(from, records));
  }

  private void requireOrder(Instant from, List<SourceRecord> records) {
    Instant previous = from;
    for (SourceRecord record : records) {
      Instant time = time(record);
      if (time.isBefore(previous)) {
        throw new SetupException(
            ("A poll gave a record of %s where none before %s may come. Return the records at or"
                    + " after the given time, oldest first.")
                .formatted(time, previous));
      }
      previous = time;
    }
  }

  private Cursor after(List<SourceRecord> records) {
    Instant last = time(records.get(records.size() - 1));
    int first = records.size() - 1;
    while (first > 0 && time(records.get(first - 1)).equals(last)) {
      first--;
    }
    return new Cursor(last, records.size() - first, digest(records.subList(first, records.size())));
  }

  @SuppressWarnings("UnusedException") // its message may quote the record
  private Instant time(SourceRecord record) {
    try {
      return requireNonNull(timeOf.apply(record));
    } catch (RuntimeException e) {
      throw new SetupException(
          "Reading a polled record's time threw %s. Have timeOf give a time for every record."
              .formatted(e.getClass().getName()));
    }
  }

  private static long digest(List<SourceRecord> records) {
    return records.stream().mapToLong(r -> hash(r.key()) * hash(r.value())).sum();
  }

  private static long hash(byte @Nullable [] bytes) {
    return bytes == null ? 1 : UUID.nameUUIDFromBytes(bytes).getLeastSignificantBits() | 1;
  }
}
