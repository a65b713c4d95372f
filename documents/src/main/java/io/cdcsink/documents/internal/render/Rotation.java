package io.cdcsink.documents.internal.render;

import io.cdcsink.documents.internal.state.View;
import io.cdcsink.documents.internal.store.Range;
import java.util.List;

/** Takes a range's keys in turn, so that no key waits for ever behind lower ones. */
final class Rotation {
  private String cursor = "";

  List<String> peek(View view, String prefix, int limit) {
    Range all = Range.of(prefix);
    if (!cursor.startsWith(prefix)) {
      return view.keys(all, limit);
    }
    Range rest = all.after(cursor);
    return view.keys(List.of(rest, new Range(all.from(), rest.from())), limit).stream()
        .flatMap(List::stream)
        .toList();
  }

  void moveTo(String key) {
    cursor = key;
  }
}
