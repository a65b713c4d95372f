package io.cdcsink.sink;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.check.Finding;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.source.Source;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.Exceptions;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Writes batches to a destination. Batching, retries, dead letters, metrics and checkpoints are the
 * engine's work.
 *
 * <p>No method may block. Several batches can be in flight at once, never two with the same key. A
 * batch can be sent again, and a write that timed out can take effect late, so only a sink that
 * keeps a {@link Guard} per key can promise that no row rolls back.
 */
@FunctionalInterface
public interface Sink extends Output {

  /**
   * Applies a batch and answers with one outcome per change, in order. To fail the whole batch,
   * signal a {@link CdcException} of the right kind. A bug's exception, such as a
   * NullPointerException, makes its change bad. Any other exception counts as an outage.
   */
  Mono<List<Outcome>> write(Batch batch);

  /**
   * Names this sink in checkpoints, dead letters and metrics, so keep it stable. Default "sink".
   */
  default String name() {
    return "sink";
  }

  /**
   * False, the default, to get only the newest change of each key. True to get all of them in
   * order, replays too; once one fails, the sink must fail its key's later ones in that batch.
   */
  default boolean wantsEveryChange() {
    return false;
  }

  /**
   * True to get one batch at a time, so that changes of different keys keep their partition's
   * order. Default false.
   */
  default boolean wantsOneLane() {
    return false;
  }

  /**
   * The settings that suit it, where the pipeline gives none. Default: {@link Delivery#defaults()}.
   */
  default Delivery defaultDelivery() {
    return Delivery.defaults();
  }

  /** Connects and checks the set-up. Called at the start of each run. */
  default Mono<Void> open() {
    return Mono.empty();
  }

  /** What a run calls, for a sink that must not write to what is read. Default: {@link #open()}. */
  default Mono<Void> open(Source source) {
    return open();
  }

  /**
   * Removes the table's rows whose versions are lower than the truncate's or equal to it, and
   * refuses lower versions from then on. So a change with the truncate's own version goes by
   * arrival: it is removed if it came first, and applied if it comes afterwards. No batch is in
   * flight meanwhile. By default it stops the pipeline.
   */
  default Mono<Void> truncate(Change truncate) {
    return Mono.error(
        new SetupException(
            "Table %s was truncated, and this sink cannot apply that. Implement Sink.truncate, or filter truncates out."
                .formatted(truncate.table())));
  }

  /**
   * The settings that decide where and how it writes a table's rows, such as "target", by name. The
   * pipeline stops when one differs from what the copy was filled with. Leave out secrets and
   * addresses. A setting with empty text may be turned on at any time, but not off. It is called
   * from any thread, even before {@link #open()}. Default: none.
   */
  default Map<String, String> settings(Table table) {
    return Map.of();
  }

  /**
   * True if the sink stores no value that needs a type until one is declared. Declaring a type then
   * changes no stored row, and does not stop the pipeline. Default false.
   */
  default boolean refusesUnknownTypes() {
    return false;
  }

  /**
   * Signals a {@link SetupException} unless the change's target can hold a time, or null, in the
   * column of its table's soft deletes. It comes before the table's first write. Default: it can.
   */
  default Mono<Void> checkSoftDelete(Change change, String column) {
    return Mono.empty();
  }

  /**
   * Reads back the rows that the sink holds, for operators' tools. Null, the default, if it cannot.
   */
  default @Nullable Copy copy() {
    return null;
  }

  /**
   * Lets the pipeline notice that the destination has lost rows, and send them again. Null, the
   * default, if it cannot. It is asked for once, before {@link #open()}.
   */
  default @Nullable Marks marks() {
    return null;
  }

  /**
   * Lets the sink answer before changes are durable, and commit many batches at once. Null, the
   * default, if every answer is durable. It is asked for once, before {@link #open()}.
   */
  default @Nullable Staging staging() {
    return null;
  }

  /**
   * How long the sink remembers deletes, or the changes that it has handled. Null, the default, is
   * for ever.
   */
  default @Nullable Duration retention() {
    return null;
  }

  /** Releases the resources that {@link #open()} took, even if opening failed. */
  default Mono<Void> close() {
    return Mono.empty();
  }

  /** A sink whose batches succeed or fail whole: applied when the publisher completes. */
  static Sink of(String name, Function<Batch, ? extends Publisher<?>> writer) {
    return new LambdaSink(name, false, writer);
  }

  /** Like {@link #of}, for a sink that {@link #wantsEveryChange()}. */
  static Sink ofEveryChange(String name, Function<Batch, ? extends Publisher<?>> writer) {
    return new LambdaSink(name, true, writer);
  }

  /** Like {@link #of}, for code that blocks. It runs on a thread where that is allowed. */
  static Sink blocking(String name, BlockingWriter writer) {
    return of(name, LambdaSink.offloading(writer));
  }

  /** Like {@link #blocking(String, BlockingWriter)}, for a consumer that you already have. */
  @SuppressWarnings("FunctionalInterfaceClash") // a lambda picks the subtype
  static Sink blocking(String name, Consumer<Batch> writer) {
    return of(name, LambdaSink.offloading(writer::accept));
  }

  /**
   * Like {@link #blocking(String, BlockingWriter)}, for a sink that {@link #wantsEveryChange()}.
   */
  static Sink blockingEveryChange(String name, BlockingWriter writer) {
    return ofEveryChange(name, LambdaSink.offloading(writer));
  }

  /** Code that writes a batch and blocks. It is a consumer so that a lambda is never ambiguous. */
  @FunctionalInterface
  interface BlockingWriter extends Consumer<Batch> {
    /** Returns once the batch is durable. An IOException or an SQLException is an outage. */
    void write(Batch batch) throws Exception;

    @Override
    @SuppressWarnings("FunctionalInterfaceMethodChanged") // Reactor unwraps the exception again
    default void accept(Batch batch) {
      try {
        write(batch);
      } catch (Exception e) {
        throw Exceptions.propagate(e);
      }
    }
  }

  /**
   * Finds what would keep the sink from opening, or from writing these changes, and changes
   * nothing. Signal an error if the destination cannot be reached. It comes in place of {@link
   * #open()}; then {@link #marks()} may be read, and {@link #close()} follows. Default: it is
   * reported as not checked.
   *
   * @param samples a few changes of each table, or none. A truncate stands for a table with no row
   *     to try
   */
  default Flux<Finding> check(Source source, List<Change> samples) {
    return Flux.just(Finding.notChecked("This kind of sink has no check."));
  }
}
