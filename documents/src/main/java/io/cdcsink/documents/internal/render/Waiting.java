package io.cdcsink.documents.internal.render;

import static java.util.Objects.requireNonNull;

import io.cdcsink.documents.internal.state.Facts;
import io.cdcsink.documents.internal.state.Invalidation;
import io.cdcsink.documents.internal.state.View;
import io.cdcsink.documents.internal.store.Range;
import java.util.ArrayList;
import java.util.List;

/** The documents that wait to be rendered. */
public final class Waiting {
  private static final int MAX_COUNTED = 1_000_000;
  private static final int MAX_FOLLOWED = 200;

  private Waiting() {}

  public static boolean isEmpty(View view) {
    return view.facts.relinked.equals(Facts.DONE)
        && view.facts.swept.equals(Facts.DONE)
        && view
            .keys(List.of(Range.of(view.keys.dirty()), Range.of(view.keys.invalidations())), 1)
            .stream()
            .allMatch(List::isEmpty);
  }

  /** An estimate: the first invalidations count by their direct parents, and the others as one. */
  public static long count(View view) {
    List<Range> ranges = new ArrayList<>(Sweeps.unswept(view).values());
    if (!view.facts.isAllDirty()) {
      Range invalidations = Range.of(view.keys.invalidations());
      List<String> first = view.keys(invalidations, MAX_FOLLOWED);
      view.forEach(
          first,
          (i, stored) ->
              ranges.add(
                  Invalidation.read(view, first.get(i), requireNonNull(stored)).parents(view)));
      ranges.add(
          first.isEmpty() ? invalidations : invalidations.after(first.get(first.size() - 1)));
      ranges.add(Range.of(view.keys.dirty()));
    }
    return ranges.isEmpty() ? 0 : view.count(ranges, MAX_COUNTED);
  }
}
