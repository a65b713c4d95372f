package io.cdcsink.search.internal.guard;

import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.failure.CdcException;
import io.cdcsink.sink.Guard;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** All that the guard's protocol asks of a server. Answers are in the order of the requests. */
public interface Documents {

  /** Realtime reads, which see every acknowledged write. They are not atomic with each other. */
  Mono<List<Stored>> read(List<Lookup> lookups);

  Mono<List<Result>> write(List<Write> writes);

  /** Where a document is. */
  record Address(String index, String id, @Nullable String routing) {}

  /**
   * Without {@code withRow}, only the guard is fetched. With {@code forChangeTo}, the names of a
   * table, the read fails if another table wrote the document.
   */
  record Lookup(Address address, boolean withRow, List<Table> forChangeTo) {
    public Lookup(Address address, boolean withRow) {
      this(address, withRow, List.of());
    }
  }

  /** The result of reading a document. */
  sealed interface Stored {}

  /** No such document. */
  record Missing() implements Stored {}

  /** A document, with its {@code _version}. One that another tool wrote has no guard. */
  record Found(Revision revision, long version, @Nullable Guard guard, Row row) implements Stored {}

  /** A put, or with no source a delete, that happens only if its condition holds. */
  record Write(
      Address address,
      @Nullable ByteBuffer source,
      Condition condition,
      @Nullable String pipeline) {
    public Write(Address address, @Nullable ByteBuffer source, Condition condition) {
      this(address, source, condition, null);
    }
  }

  /** When a write may happen. */
  sealed interface Condition {}

  /** The document is still exactly this one. */
  record Revision(long seqNo, long primaryTerm) implements Condition {}

  /**
   * No document, and no delete that the node still remembers, has reached this {@code _version}.
   */
  record Below(long version) implements Condition {}

  /** There is no document. */
  record Absent() implements Condition {}

  /** No condition. */
  record Always() implements Condition {}

  /** How a write ended. */
  sealed interface Result {}

  /** The write happened. */
  record Done(Revision revision) implements Result {}

  /**
   * The write's condition did not hold. {@code version} is what a {@link Below} lost to, else 0.
   */
  record Conflict(long version) implements Result {}

  /** This one item failed. */
  record Failed(CdcException cause) implements Stored, Result {}
}
