package io.cdcsink.elasticsearch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Row;
import io.cdcsink.search.internal.guard.Documents.Address;
import io.cdcsink.search.internal.guard.Documents.Below;
import io.cdcsink.search.internal.guard.Documents.Conflict;
import io.cdcsink.search.internal.guard.Documents.Done;
import io.cdcsink.search.internal.guard.Documents.Found;
import io.cdcsink.search.internal.guard.Documents.Lookup;
import io.cdcsink.search.internal.guard.Documents.Missing;
import io.cdcsink.search.internal.guard.Documents.Result;
import io.cdcsink.search.internal.guard.Documents.Revision;
import io.cdcsink.search.internal.guard.Documents.Stored;
import io.cdcsink.search.internal.guard.Documents.Write;
import io.cdcsink.search.internal.guard.StoredGuards;
import io.cdcsink.simulation.Simulation;
import io.cdcsink.sink.Guard;
import java.util.HashMap;
import java.util.Map;

/** An Elasticsearch node's versioning: realtime get, seq_no, external places and gc_deletes. */
final class ModelNode {
  static final int GC_DELETES = 60_000;

  private final Simulation simulation;
  private final Map<Address, Latest> addresses = new HashMap<>();
  private long seqNo;

  /** The latest write to a place. A delete leaves no document. */
  private record Latest(long number, Found document, long time) {}

  ModelNode(Simulation simulation) {
    this.simulation = simulation;
  }

  Stored get(Lookup lookup) {
    Latest current = addresses.get(lookup.address());
    if (current == null || current.document == null) {
      return new Missing();
    }
    Found found = current.document;
    return lookup.withRow()
        ? found
        : new Found(found.revision(), found.version(), found.guard(), Row.empty());
  }

  Result apply(Write write) {
    Latest current = addresses.get(write.address());
    boolean live = current != null && current.document != null;
    boolean forgotten =
        current != null && !live && simulation.clock.now() - current.time > GC_DELETES;
    long number = current == null || forgotten ? 0 : current.number;
    boolean holds =
        write.condition() instanceof Below below
            ? number < below.version()
            : write.condition() instanceof Revision revision
                ? live && revision.equals(current.document.revision())
                : !live;
    if (forgotten) {
      simulation.count("write over a forgotten delete");
    }
    if (!holds) {
      simulation.count("conflict");
      return new Conflict(write.condition() instanceof Below ? number : 0);
    }
    var revision = new Revision(seqNo++, 1);
    long next = write.condition() instanceof Below below ? below.version() : number + 1;
    addresses.put(
        write.address(),
        new Latest(
            next,
            write.source() == null ? null : parse(write, revision, next),
            simulation.clock.now()));
    return new Done(revision);
  }

  private static Found parse(Write write, Revision revision, long number) {
    Row source = Row.fromJson(UTF_8.decode(write.source().duplicate().rewind()).toString());
    Guard guard = StoredGuards.read(source.toMap(), write.address().index());
    return new Found(revision, number, guard, source.without(StoredGuards.FIELD));
  }
}
