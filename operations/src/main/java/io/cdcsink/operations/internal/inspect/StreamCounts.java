package io.cdcsink.operations.internal.inspect;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.internal.tools.LogDecoder;
import io.cdcsink.internal.tools.Shaped;
import io.cdcsink.operations.Progress;
import io.cdcsink.operations.StreamSummary;
import io.cdcsink.operations.internal.scratch.Scratch;
import io.cdcsink.operations.internal.scratch.Spool;
import io.cdcsink.source.Source;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Counts and spools a stream's records, and sums them up. */
public final class StreamCounts {
  private static final int MAX_REASONS = 20;

  private final Scratch scratch;
  private final Source source;
  private final Map<String, Predicate<Change>> conditions;
  private final Spool spool;
  private final Map<String, Long> undecodable = new LinkedHashMap<>();
  private final Map<Table, TableCounts> tables = new HashMap<>();
  private long records;
  private long skipped;

  public StreamCounts(Scratch scratch, Source source, Map<String, Predicate<Change>> conditions) {
    this.scratch = scratch;
    this.source = source;
    this.conditions = conditions;
    spool = new Spool(scratch, "changes");
    scratch.update("CREATE TEMP TABLE matches (name, id, number, PRIMARY KEY (name, id))");
  }

  public Spool spool() {
    return spool;
  }

  public long records() {
    return records;
  }

  public void add(LogDecoder.Decoded decoded) {
    records++;
    CdcException failure = decoded.failure();
    skipped += failure == null && decoded.changes().isEmpty() ? 1 : 0;
    try {
      decoded
          .changes()
          .forEach(
              change ->
                  add(change, source.describe(decoded.partition(), decoded.record().offset())));
    } catch (BadChangeException e) {
      failure = e;
    }
    if (failure != null) {
      String reason = String.valueOf(failure.getMessage());
      boolean hasRoom = undecodable.size() < MAX_REASONS || undecodable.containsKey(reason);
      undecodable.merge(hasRoom ? reason : "(other reasons)", 1L, Long::sum);
    }
  }

  /** Takes a row that was read from the source database. */
  public void addRow(Change row) {
    records++;
    add(row, "the source database");
  }

  private void add(Change change, String position) {
    long number = spool.add(change, position);
    tables.computeIfAbsent(change.table(), table -> new TableCounts()).arrived(change, number);
    conditions.forEach(
        (name, condition) -> {
          if (Shaped.by(each -> condition.test(each) ? each : null, change).change() != null) {
            scratch.update(
                "INSERT OR IGNORE INTO matches VALUES (?, ?, ?)", name, change.id(), number);
          }
        });
  }

  public StreamSummary summary(Map<String, String> formats, Progress progress) {
    var order = new ArrivalOrder(scratch, spool, tables);
    order.judge(progress);
    Map<String, StreamSummary.TableSummary> byName = new TreeMap<>();
    tables.forEach((table, counts) -> byName.put(table.toString(), counts.summary()));
    Map<String, Long> matches = new LinkedHashMap<>();
    conditions
        .keySet()
        .forEach(
            name ->
                matches.put(
                    name, scratch.count("SELECT count(*) FROM matches WHERE name = ?", name)));
    return new StreamSummary(
        records,
        skipped,
        formats,
        undecodable,
        byName,
        Timeline.of(scratch),
        order.staleExamples(),
        matches);
  }
}
