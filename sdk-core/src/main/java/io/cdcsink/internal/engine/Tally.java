package io.cdcsink.internal.engine;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.status.SinkSummary;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One sink's counts, for the summary and as meters. Written on the loop, read from anywhere. */
final class Tally {
  private static final int MAX_TABLE_TAGS = 200;
  private static final String OTHER_TABLES = "(other)";
  private static final String UNKNOWN = "(unknown)";

  private final MeterRegistry registry;
  private final Tags tags;
  private final Counter readMeter;
  private final AtomicLong read = new AtomicLong();
  private final Map<Fate, AtomicLong> fates = new EnumMap<>(Fate.class);
  private final Map<String, Map<Operation, Account>> accounts = new HashMap<>();
  private final Account undecodable;

  /** Where the changes of one table and operation are counted. */
  final class Account {
    private final Tags accountTags;
    private final Map<Fate, Counter> meters = new EnumMap<>(Fate.class);

    private Account(String table, String operation) {
      accountTags = tags.and("table", table, "operation", operation);
    }

    void count(Fate fate) {
      requireNonNull(fates.get(fate)).incrementAndGet();
      Counter meter = meters.get(fate);
      if (meter == null) {
        meter = counter("cdcsink.changes", accountTags.and("outcome", fate.tag()));
        meters.put(fate, meter);
      }
      meter.increment();
    }
  }

  Tally(Plan plan, String sink) {
    registry = plan.metrics();
    tags = Tags.of("pipeline", plan.name(), "sink", sink);
    readMeter = counter("cdcsink.changes.read", tags);
    undecodable = new Account(UNKNOWN, UNKNOWN);
    Stream.of(Fate.values()).forEach(fate -> fates.put(fate, new AtomicLong()));
  }

  // With Tags as its type, the call would need a newer Micrometer than Spring Boot 3.5 has.
  private Counter counter(String name, Iterable<Tag> counterTags) {
    return registry.counter(name, counterTags);
  }

  /** Counts a change (null if undecodable) as read. Its fate is owed to the account returned. */
  Account read(@Nullable Change change) {
    read.incrementAndGet();
    readMeter.increment();
    if (change == null) {
      return undecodable;
    }
    String table = change.table().name();
    String tag =
        accounts.size() < MAX_TABLE_TAGS || accounts.containsKey(table) ? table : OTHER_TABLES;
    return accounts
        .computeIfAbsent(tag, t -> new EnumMap<>(Operation.class))
        .computeIfAbsent(
            change.operation(), op -> new Account(tag, op.name().toLowerCase(Locale.ROOT)));
  }

  SinkSummary summary() {
    return new SinkSummary(
        read.get() - count(Fate.UNFINISHED),
        count(Fate.APPLIED),
        count(Fate.SUPERSEDED),
        count(Fate.REPLAYED),
        count(Fate.STALE),
        count(Fate.FILTERED),
        count(Fate.DEAD_LETTERED),
        count(Fate.UNFINISHED));
  }

  private long count(Fate fate) {
    return requireNonNull(fates.get(fate)).get();
  }
}
