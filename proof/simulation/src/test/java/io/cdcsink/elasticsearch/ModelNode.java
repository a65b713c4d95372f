package io.cdcsink.elasticsearch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Row;
import io.cdcsink.elasticsearch.Documents.Below;
import io.cdcsink.elasticsearch.Documents.Conflict;
import io.cdcsink.elasticsearch.Documents.Done;
import io.cdcsink.elasticsearch.Documents.Found;
import io.cdcsink.elasticsearch.Documents.Lookup;
import io.cdcsink.elasticsearch.Documents.Missing;
import io.cdcsink.elasticsearch.Documents.Place;
import io.cdcsink.elasticsearch.Documents.Result;
import io.cdcsink.elasticsearch.Documents.Revision;
import io.cdcsink.elasticsearch.Documents.Stored;
import io.cdcsink.elasticsearch.Documents.Write;
import io.cdcsink.simulation.Simulation;
import io.cdcsink.sink.Guard;
import java.util.HashMap;
import java.util.Map;

/** An Elasticsearch node's versioning: realtime get, seq_no, external places and gc_deletes. */
final class ModelNode {
  static final int GC_DELETES = 60_000;

  private final Simulation simulation;
  private final Map<Place, Latest> places = new HashMap<>();
  private long seqNo;

  /** The latest write to a place. A delete leaves no document. */
  private record Latest(long number, Found document, long time) {}

  ModelNode(Simulation simulation) {
    this.simulation = simulation;
  }

  Stored get(Lookup lookup) {
    Latest current = places.get(lookup.place());
    if (current == null || current.document == null) {
      return new Missing();
    }
    Found found = current.document;
    return lookup.withRow()
        ? found
        : new Found(found.revision(), found.version(), found.guard(), Row.empty());
  }

  Result apply(Write write) {
    Latest current = places.get(write.place());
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
    places.put(
        write.place(),
        new Latest(
            next,
            write.source() == null ? null : parse(write, revision, next),
            simulation.clock.now()));
    return new Done(revision);
  }

  private static Found parse(Write write, Revision revision, long number) {
    Row source = Row.fromJson(UTF_8.decode(write.source().duplicate().rewind()).toString());
    Guard guard = StoredGuards.read(source.toMap(), write.place().index());
    return new Found(revision, number, guard, source.without(StoredGuards.FIELD));
  }
}
