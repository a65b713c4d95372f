package io.cdcsink.operations.internal.source;

import io.cdcsink.change.Change;
import io.cdcsink.failure.CdcException;
import io.cdcsink.internal.tools.Shaped;
import io.cdcsink.operations.internal.copy.OpenCopy;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.Outcome;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Mono;

/**
 * What became of some of the source's rows in one sink. The rows are as they were before shaping.
 *
 * @param refused by a guard, since the stream has brought a newer change meanwhile
 */
public record WriteResult(
    List<Change> written, Map<Change, Guard> refused, Map<Change, CdcException> failed) {
  public WriteResult() {
    this(new ArrayList<>(), new LinkedHashMap<>(), new LinkedHashMap<>());
  }

  /** Shapes the rows on the caller's thread, and gives the write to start. */
  public static Mono<WriteResult> of(SourceSession session, OpenCopy copy, List<Change> rows) {
    var result = new WriteResult();
    List<Change> kept = new ArrayList<>(rows.size());
    List<Change> batch = new ArrayList<>(rows.size());
    for (Change row : rows) {
      Shaped shaped = session.shape(copy, row);
      if (shaped.failure() != null) {
        result.failed.put(row, shaped.failure());
      } else if (shaped.change() != null) {
        kept.add(row);
        batch.add(shaped.change());
      }
    }
    batch.stream()
        .filter(change -> change.after() != null)
        .findFirst()
        .ifPresent(copy::rememberEnvelope);
    return copy.send(batch)
        .map(
            outcomes -> {
              for (int i = 0; i < kept.size(); i++) {
                result.add(kept.get(i), outcomes.get(i));
              }
              return result;
            });
  }

  private void add(Change row, Outcome outcome) {
    if (outcome instanceof Outcome.Stale stale) {
      refused.put(row, stale.guard());
    } else if (outcome instanceof Outcome.Failed failure) {
      failed.put(row, failure.cause());
    } else {
      written.add(row);
    }
  }
}
