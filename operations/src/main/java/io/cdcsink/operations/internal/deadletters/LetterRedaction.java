package io.cdcsink.operations.internal.deadletters;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Change;
import io.cdcsink.change.Json;
import io.cdcsink.change.Key;
import io.cdcsink.change.Row;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.deadletter.DeadLetter.Original;
import io.cdcsink.failure.SetupException;
import io.cdcsink.format.Decoder;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.internal.tools.Redactions;
import io.cdcsink.source.SourceRecord;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A letter as it may be shown. A record's bytes can hold a value in many places and equivalents, so
 * they give way to its decoded rows, and whatever cannot be decoded is withheld.
 */
public final class LetterRedaction implements UnaryOperator<DeadLetter> {
  private static final String WITHHELD = "(withheld)";

  private final PipelineView pipeline;
  private final Function<Change, List<Change>> declarations;
  private final Redactions redactions;

  public LetterRedaction(PipelineView pipeline) {
    this.pipeline = pipeline;
    declarations = pipeline.declarations();
    redactions = pipeline.redactions();
  }

  @Override
  public DeadLetter apply(DeadLetter letter) {
    if (redactions.hidesNothing()) {
      return letter;
    }
    Change change = letter.change();
    try {
      return letter.records().stream().allMatch(this::hasNothingToHide)
          ? letter
          : shown(letter, change, original -> with(original, rowsOf(original.record())));
    } catch (SetupException wrongName) {
      // It is unknown which column was meant, and it may be the key's.
      return shown(
          letter,
          change == null ? null : change.toBuilder().key(Key.ofText(WITHHELD)).build(),
          original -> with(original, WITHHELD));
    }
  }

  private boolean hasNothingToHide(Original original) {
    List<Change> changes = decode(original.record());
    return !changes.isEmpty()
        && changes.stream().map(Change::table).noneMatch(redactions::appliesTo);
  }

  private List<Change> decode(SourceRecord record) {
    return attempt(
            () -> {
              Decoder decoder = pipeline.format().decoder(record.topic(), null);
              decoder.prepare(List.of(record)).block();
              return decoder.decode(record);
            })
        .orElse(List.of());
  }

  /** With the declared types, so that tokens are the copies'; or without, if those do not fit. */
  private String rowsOf(SourceRecord record) {
    List<Change> changes = decode(record);
    return attempt(
            () -> json(changes.stream().flatMap(c -> declarations.apply(c).stream()).toList()))
        .or(() -> attempt(() -> json(changes)))
        .orElse(WITHHELD);
  }

  private String json(List<Change> changes) {
    List<?> shown = changes.stream().map(redactions).map(LetterRedaction::fields).toList();
    return shown.isEmpty() ? WITHHELD : Json.of(shown.size() == 1 ? shown.get(0) : shown).text();
  }

  private static Object fields(Change change) {
    Row before = change.before();
    Row after = change.after();
    return Row.empty()
        .with("operation", change.operation().name().toLowerCase(Locale.ROOT))
        .with("table", change.table().toString())
        .with("before", before == null ? null : before.toMap())
        .with("after", after == null ? null : after.toMap())
        .toMap();
  }

  private static <T> Optional<T> attempt(Supplier<T> reading) {
    try {
      return Optional.of(reading.get());
    } catch (SetupException e) {
      throw e;
    } catch (RuntimeException unreadable) {
      return Optional.empty();
    }
  }

  private static Original with(Original original, String value) {
    SourceRecord record = original.record();
    return new Original(
        original.partition(),
        new SourceRecord(
            record.topic(),
            record.offset(),
            record.key() == null ? null : WITHHELD.getBytes(UTF_8),
            record.value() == null ? null : value.getBytes(UTF_8),
            List.of()));
  }

  private static DeadLetter shown(
      DeadLetter letter, @Nullable Change change, UnaryOperator<Original> hiding) {
    return new DeadLetter(
        letter.time(),
        letter.pipeline(),
        letter.sink(),
        letter.reason(),
        letter.detail() == null ? null : WITHHELD,
        letter.attempts(),
        change,
        letter.records().stream().map(hiding).toList());
  }
}
