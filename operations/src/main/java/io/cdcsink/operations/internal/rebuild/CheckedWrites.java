package io.cdcsink.operations.internal.rebuild;

import io.cdcsink.change.Change;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.tools.SinkView;
import io.cdcsink.operations.internal.copy.OpenCopy;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Outcome;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Writes shaped changes to the new targets, and reads each one back. */
public final class CheckedWrites {
  private static final int REASONS = 5;

  private final OpenCopy live;
  private final OpenCopy next;
  private final Set<String> reasons = new LinkedHashSet<>();
  private long wrong;
  private long lackingInBoth;

  public CheckedWrites(OpenCopy live, OpenCopy next) {
    this.live = live;
    this.next = next;
  }

  OpenCopy live() {
    return live;
  }

  OpenCopy next() {
    return next;
  }

  static boolean isRight(Change change, Optional<Copy.Found> answer) {
    boolean isPresent = answer.map(Copy.Found::id).isPresent();
    return change.after() == null ? !isPresent : isPresent && answer.get().differing().isEmpty();
  }

  /** No two changes may have the same key. */
  void write(List<Change> changes) {
    if (changes.isEmpty()) {
      return;
    }
    List<Outcome> outcomes = next.write(changes);
    List<Optional<Copy.Found>> found = next.read(changes);
    for (int i = 0; i < changes.size(); i++) {
      if (outcomes.get(i) instanceof Outcome.Failed failed) {
        reject(changes.get(i), SinkView.reason(failed.cause()));
      } else if (outcomes.get(i) instanceof Outcome.Applied
          && changes.get(i).after() != null
          && !isRight(changes.get(i), found.get(i))) {
        reject(
            changes.get(i),
            "it does not read back as it was written, in "
                + found.get(i).map(Copy.Found::differing).orElse(List.of()));
      }
    }
  }

  /** A row that the live target lacks too, as after a dead letter, does not hold the swap up. */
  void reject(Change change, String reason) {
    if (live.read(List.of(OpenCopy.probe(change))).get(0).map(Copy.Found::id).isEmpty()) {
      lackingInBoth++;
      return;
    }
    wrong++;
    if (reasons.size() < REASONS) {
      reasons.add("In %s, %s.".formatted(change.table(), reason));
    }
  }

  public void requireRight() {
    if (wrong > 0) {
      throw new SetupException(
          "The new target is wrong in %d rows, so nothing was swapped. %s Mend the cause, and run the rebuild again."
              .formatted(wrong, String.join(" ", reasons)));
    }
  }

  public List<String> caveats() {
    return lackingInBoth == 0
        ? List.of()
        : List.of(
            "Some rows could not be written, and the old target lacked them too. See the dead letters.");
  }
}
