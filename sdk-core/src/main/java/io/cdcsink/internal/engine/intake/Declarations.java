package io.cdcsink.internal.engine.intake;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.change.Schema;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.decode.key.Keying;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.shared.PerTable;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Adds to decoded changes the user's declarations: column types, keys and epochs. */
public final class Declarations {
  private final List<Instant> epochs;
  private final PerTable<Facts> facts;

  private record Facts(@Nullable List<String> key, @Nullable Schema types) {}

  public Declarations(Plan.Declared declared) {
    epochs = declared.epochs();
    facts = new PerTable<>(t -> new Facts(t.findIn(declared.keys()), t.findIn(declared.types())));
  }

  /** The change as declared; two changes if it is an update of its key. */
  public List<Change> apply(Change decoded) {
    Change change = epochs.isEmpty() ? decoded : inEpoch(decoded);
    Facts known = facts.get(change.table());
    if (change.operation() == Operation.TRUNCATE) {
      return List.of(change);
    }
    if (known.types != null) {
      change = typed(change, known.types);
    }
    return known.key == null ? Keying.byRecordKey(change) : Keying.byColumns(change, known.key);
  }

  /** An epoch is named by when it began, so that declaring another renumbers none. */
  private Change inEpoch(Change change) {
    Instant time = change.sourceTime();
    if (time == null) {
      throw new BadChangeException("the record has no source time, so its epoch is unknown");
    }
    long epoch = change.version().epoch(); // an earlier pipeline may have given it one
    for (Instant start : epochs) {
      epoch = time.isBefore(start) ? epoch : Math.max(epoch, start.toEpochMilli());
    }
    return change.toBuilder().version(change.version().inEpoch(epoch)).build();
  }

  private static Change typed(Change change, Schema types) {
    Change typed = change.mapColumns(row -> row.withTypes(types));
    Row key = change.key().columns();
    return Collections.disjoint(key.columns(), types.types().keySet())
        ? typed
        : typed.toBuilder().key(Key.of(key.withTypes(types))).build();
  }
}
