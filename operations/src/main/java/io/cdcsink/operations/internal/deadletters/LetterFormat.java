package io.cdcsink.operations.internal.deadletters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Header;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Version;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.format.Decoder;
import io.cdcsink.format.Format;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.operations.internal.scratch.Spool;
import io.cdcsink.source.SourceRecord;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Reads a dead letter as the changes that it stands for, by the pipeline's own format. */
final class LetterFormat implements Format {
  private static final String SINK_HEADER = "cdcsink.redrive.sink";

  private final PipelineView pipeline;
  private final Function<Change, List<Change>> declarations;

  LetterFormat(PipelineView pipeline) {
    this.pipeline = pipeline;
    declarations = pipeline.declarations();
  }

  static SourceRecord toRecord(long number, String letter) {
    return new SourceRecord("dead letters", number, null, letter.getBytes(UTF_8), List.of());
  }

  private static DeadLetter toLetter(SourceRecord record) {
    return DeadLetter.fromJson(new String(requireNonNull(record.value()), UTF_8));
  }

  static boolean isFor(String sink, Change change) {
    return sink.equals(requireNonNullElse(Header.find(change.headers(), SINK_HEADER), sink));
  }

  @Override
  public Decoder decoder(String topic, @Nullable String state) {
    return new Decoder() {
      @Override
      public Mono<Void> prepare(List<SourceRecord> letters) {
        return Flux.fromIterable(letters).concatMap(letter -> fetchFor(toLetter(letter))).then();
      }

      @Override
      public List<Change> decode(SourceRecord record) {
        DeadLetter letter = toLetter(record);
        return changesOf(letter).stream().map(change -> addressed(change, letter.sink())).toList();
      }
    };
  }

  private Mono<Void> fetchFor(DeadLetter letter) {
    return Flux.fromIterable(letter.records())
        .map(DeadLetter.Original::record)
        .concatMap(record -> decoderOf(record).prepare(List.of(record)))
        .then();
  }

  /** None if the letter cannot be read. Blocks. */
  List<Change> upsertsOf(DeadLetter letter) {
    fetchFor(letter).block();
    try {
      return changesOf(letter).stream().filter(change -> change.after() != null).toList();
    } catch (SetupException e) {
      throw e;
    } catch (RuntimeException unreadable) {
      return List.of();
    }
  }

  /** A fresh decoder, since letters do not follow each other as records do. */
  private Decoder decoderOf(SourceRecord record) {
    return pipeline.format().decoder(record.topic(), null);
  }

  private List<Change> changesOf(DeadLetter letter) {
    List<Change> decoded =
        letter.records().stream()
            .map(DeadLetter.Original::record)
            .flatMap(record -> decoderOf(record).decode(record).stream())
            .flatMap(change -> declarations.apply(change).stream())
            .toList();
    Change failed = letter.change();
    // A null value says nothing without the records before it.
    boolean isNull =
        letter.records().stream().allMatch(original -> original.record().value() == null)
            || (decoded.isEmpty() && letter.reason().contains("null value"));
    if (failed == null) {
      if (isNull) {
        throw new BadChangeException(letter.reason());
      }
      return decoded;
    }
    if (decoded.isEmpty()) {
      if (failed.operation() != Operation.DELETE) {
        throw new BadChangeException("its record holds no change in the format that is set");
      }
      return List.of(failed);
    }
    List<Change> own = decoded.stream().filter(change -> Spool.isSameRow(change, failed)).toList();
    // With none, its key has been declared anew since.
    return own.isEmpty()
        ? decoded.stream()
            .map(change -> decoded.size() == 1 ? withVersion(change, failed.version()) : change)
            .toList()
        : List.of(
            withVersion(
                own.stream().reduce((older, newer) -> newer.mergedOver(older)).orElseThrow(),
                failed.version()));
  }

  /** The stored version was worked out with the format's state, which a letter lacks. */
  private static Change withVersion(Change change, Version stored) {
    Version fresh = change.version();
    return stored.scheme().equals(fresh.scheme())
        ? change.toBuilder().version(stored.inEpoch(fresh.epoch())).build()
        : change;
  }

  private static Change addressed(Change change, @Nullable String sink) {
    return sink == null
        ? change
        : change.toBuilder()
            .headers(
                Stream.concat(change.headers().stream(), Stream.of(Header.of(SINK_HEADER, sink)))
                    .toList())
            .build();
  }
}
