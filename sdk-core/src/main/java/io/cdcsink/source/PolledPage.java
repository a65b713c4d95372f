package io.cdcsink.source;

import static java.util.Objects.requireNonNull;

import java.util.List;

/**
 * The answer to one poll of a {@link PollingSource}.
 *
 * @param records in the log's order. Their offsets are ignored: the source numbers them
 * @param next the cursor that asks for what follows them
 * @param caughtUp whether the log holds nothing more for now
 */
public record PolledPage(List<SourceRecord> records, String next, boolean caughtUp) {
  public PolledPage {
    records = List.copyOf(records);
    requireNonNull(next, "next");
  }

  /** A page that counts as caught up if it has no records. */
  public static PolledPage of(List<SourceRecord> records, String next) {
    return new PolledPage(records, next, records.isEmpty());
  }
}
