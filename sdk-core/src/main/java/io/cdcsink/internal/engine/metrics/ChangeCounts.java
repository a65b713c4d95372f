package io.cdcsink.internal.engine.metrics;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.status.SinkSummary;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One sink's counts of changes. The loop counts in plain fields, and {@link #publish()} hands the
 * sums to the meters and to other threads, once for a page or a batch.
 */
@SuppressWarnings("EnumOrdinal") // only as indices of arrays that are never stored
public final class ChangeCounts {
  private static final int MAX_TABLE_TAGS = 200;
  private static final String OTHER_TABLES = "(other)";
  private static final String UNKNOWN = "(unknown)";
  private static final List<Disposition> DISPOSITIONS = List.of(Disposition.values());

  private final MeterRegistry registry;
  private final Tags tags;
  private final Counter readMeter;
  private final Map<String, List<Account>> accountsByTable = new HashMap<>();
  private final Account undecodable;
  private final List<Account> unpublished = new ArrayList<>();
  private final long[] totals = new long[DISPOSITIONS.size()];
  private long read;
  private long publishedRead;
  private volatile SinkSummary summary = summarize();

  /** Where the changes of one table and operation are counted. */
  public final class Account {
    private final Tags accountTags;
    private final Map<Disposition, Counter> meters = new EnumMap<>(Disposition.class);
    private final long[] counts = new long[DISPOSITIONS.size()];
    private boolean isPublished = true;

    private Account(String table, String operation) {
      accountTags = tags.and("table", table, "operation", operation.toLowerCase(Locale.ROOT));
    }

    public void count(Disposition disposition, int changes) {
      counts[disposition.ordinal()] += changes;
      if (isPublished) {
        isPublished = false;
        unpublished.add(this);
      }
    }

    private void publish() {
      for (int i = 0; i < counts.length; i++) {
        if (counts[i] > 0) {
          meters.computeIfAbsent(DISPOSITIONS.get(i), this::meter).increment((double) counts[i]);
          totals[i] += counts[i];
          counts[i] = 0;
        }
      }
      isPublished = true;
    }

    private Counter meter(Disposition disposition) {
      return counter("cdcsink.changes", accountTags.and("outcome", disposition.tag()));
    }
  }

  public ChangeCounts(Plan plan, String sink) {
    registry = plan.metrics();
    tags = Tags.of("pipeline", plan.name(), "sink", sink);
    readMeter = counter("cdcsink.changes.read", tags);
    undecodable = new Account(UNKNOWN, UNKNOWN);
  }

  // With Tags as its type, the call would need a newer Micrometer than Spring Boot 3.5 has.
  private Counter counter(String name, Iterable<Tag> counterTags) {
    return registry.counter(name, counterTags);
  }

  /** Counts a change (null if undecodable) as read, and returns the account for its disposition. */
  public Account read(@Nullable Change change) {
    read++;
    if (change == null) {
      return undecodable;
    }
    List<Account> accounts = accountsByTable.get(change.table().name());
    return (accounts != null ? accounts : openAccounts(change.table().name()))
        .get(change.operation().ordinal());
  }

  private List<Account> openAccounts(String table) {
    return accountsByTable.computeIfAbsent(
        accountsByTable.size() < MAX_TABLE_TAGS ? table : OTHER_TABLES,
        tag -> Stream.of(Operation.values()).map(op -> new Account(tag, op.name())).toList());
  }

  public void publish() {
    if (read > publishedRead || !unpublished.isEmpty()) {
      readMeter.increment((double) (read - publishedRead));
      publishedRead = read;
      unpublished.forEach(Account::publish);
      unpublished.clear();
      summary = summarize();
    }
  }

  /** As last published. From any thread. */
  public SinkSummary summary() {
    return summary;
  }

  private SinkSummary summarize() {
    return new SinkSummary(
        read - total(Disposition.UNFINISHED),
        total(Disposition.APPLIED),
        total(Disposition.SUPERSEDED),
        total(Disposition.REPLAYED),
        total(Disposition.STALE),
        total(Disposition.FILTERED),
        total(Disposition.DEAD_LETTERED),
        total(Disposition.UNFINISHED));
  }

  private long total(Disposition disposition) {
    return totals[disposition.ordinal()];
  }
}
