package io.cdcsink.search.internal.guard;

import io.cdcsink.change.Change;
import io.cdcsink.failure.SetupException;
import io.cdcsink.search.internal.guard.Documents.Address;
import io.cdcsink.search.internal.guard.Documents.Failed;
import io.cdcsink.search.internal.guard.Documents.Found;
import io.cdcsink.search.internal.guard.Documents.Lookup;
import io.cdcsink.search.internal.guard.Documents.Stored;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import reactor.core.publisher.Mono;

/**
 * Reads back each document that went through an ingest pipeline, since a processor can drop or move
 * the document, or alter its guard.
 */
final class IngestCheck {
  private IngestCheck() {}

  /** Another writer may have removed a document since, but then left a tombstone or floor first. */
  static Mono<Void> run(Documents documents, List<ChangeWrite> writes) {
    List<ChangeWrite> ingested = new ArrayList<>(writes);
    ingested.removeIf(write -> write.pipeline == null || write.written == null);
    return withoutGuard(documents, ingested, write -> write.address)
        .flatMap(
            left -> withoutGuard(documents, left, write -> StoredGuards.tombstoneOf(write.address)))
        .flatMap(
            left ->
                withoutGuard(
                    documents,
                    left,
                    write -> StoredGuards.floorOf(write.address.index(), write.change.table())))
        .flatMap(left -> left.isEmpty() ? Mono.empty() : Mono.error(brokenGuard(left.get(0))));
  }

  /** The writes for which that address holds no guard as new as their change. */
  private static Mono<List<ChangeWrite>> withoutGuard(
      Documents documents, List<ChangeWrite> writes, Function<ChangeWrite, Address> where) {
    return documents
        .read(writes.stream().map(write -> new Lookup(where.apply(write), false)).toList())
        .map(
            read ->
                IntStream.range(0, writes.size())
                    .filter(i -> !covers(read.get(i), writes.get(i).change))
                    .mapToObj(writes::get)
                    .toList());
  }

  private static boolean covers(Stored stored, Change change) {
    if (stored instanceof Failed failed) {
      throw failed.cause();
    }
    return stored instanceof Found found
        && found.guard() != null
        && found.guard().version().isComparableTo(change.version())
        && found.guard().version().compareTo(change.version()) >= 0;
  }

  private static SetupException brokenGuard(ChangeWrite write) {
    return new SetupException(
        ("ingest pipeline %s dropped or moved a document of index %s, or changed its %s field. Make"
                + " the pipeline keep every document, with its _index, _id, _routing and %3$s")
            .formatted(write.pipeline, write.address.index(), StoredGuards.FIELD));
  }
}
