package io.cdcsink.operations.internal.deadletters;

import io.cdcsink.change.Change;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.internal.tools.SinkView;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Copies of dead letters. */
final class Letters {
  private Letters() {}

  /** The letter, about another sink or change. */
  static DeadLetter of(
      DeadLetter letter,
      @Nullable String sink,
      @Nullable Change change,
      List<DeadLetter.Original> records) {
    return new DeadLetter(
        letter.time(),
        letter.pipeline(),
        sink,
        letter.reason(),
        letter.detail(),
        letter.attempts(),
        change,
        records);
  }

  /** The old letter's records, with the reason for which they failed again. */
  static DeadLetter failedAgain(DeadLetter old, DeadLetter failure) {
    return new DeadLetter(
        old.time(),
        old.pipeline(),
        failure.sink() == null ? old.sink() : failure.sink(),
        failure.reason(),
        failure.detail(),
        old.attempts() + failure.attempts(),
        old.change() == null && failure.records().size() == 1 ? failure.change() : old.change(),
        old.records());
  }

  /** A failure of the letter's change, once, for this reason. */
  static DeadLetter failure(DeadLetter letter, String reason) {
    return new DeadLetter(
        letter.time(),
        letter.pipeline(),
        letter.sink(),
        reason,
        null,
        1,
        letter.change(),
        letter.records());
  }

  /** The sinks that a letter is for. */
  static List<SinkView> sinksOf(PipelineView pipeline, DeadLetter letter) {
    return pipeline.sinks().stream()
        .filter(sink -> letter.sink() == null || sink.name().equals(letter.sink()))
        .toList();
  }
}
