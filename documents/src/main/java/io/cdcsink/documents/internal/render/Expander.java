package io.cdcsink.documents.internal.render;

import static java.util.Objects.requireNonNull;

import io.cdcsink.documents.internal.definition.Part;
import io.cdcsink.documents.internal.state.Invalidation;
import io.cdcsink.documents.internal.state.JoinValues;
import io.cdcsink.documents.internal.state.Keys;
import io.cdcsink.documents.internal.state.View;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Follows invalidations up to the roots that they make dirty, a page at a time. */
final class Expander {
  private static final int ROUNDS = 4;

  private final int page;
  private final Rotation rotation = new Rotation();

  Expander(int page) {
    this.page = page;
  }

  /** Returns whether there was any. A round moves invalidations up by one join. */
  boolean expand(View view) {
    int rounds = 0;
    while (rounds < ROUNDS && round(view)) {
      rounds++;
    }
    return rounds > 0;
  }

  private boolean round(View view) {
    List<Invalidation> taken = next(view);
    List<List<String>> links =
        view.keys(taken.stream().map(each -> each.parents(view)).toList(), page);
    Map<Part, Map<String, Long>> parents = new LinkedHashMap<>();
    int left = page;
    for (int i = 0; i < taken.size() && left > 0; i++) {
      Invalidation invalidation = taken.get(i);
      Map<String, Long> sinceById =
          parents.computeIfAbsent(
              requireNonNull(invalidation.part().parent), part -> new LinkedHashMap<>());
      int prefix = invalidation.linkPrefix(view).length();
      String last = "";
      for (String link : links.get(i)) {
        last = link.substring(prefix);
        sinceById.merge(last, invalidation.since(), Math::max);
      }
      left -= links.get(i).size();
      view.put(invalidation.key(view), null);
      if (left == 0) {
        new Invalidation(invalidation.part(), invalidation.value(), invalidation.since(), last)
            .put(view);
      }
      rotation.moveTo(Invalidation.pastBoth(invalidation.key(view)));
    }
    parents.forEach(
        (part, sinceById) -> {
          if (part.parent == null) {
            markDirty(view, part, sinceById);
          } else {
            moveUp(view, part, sinceById);
          }
        });
    return !taken.isEmpty();
  }

  /** A new invalidation waits until the resumed one of its value has finished. */
  private List<Invalidation> next(View view) {
    List<String> keys = rotation.peek(view, view.keys.invalidations(), page);
    List<Invalidation> taken = new ArrayList<>();
    view.forEach(
        keys,
        (i, stored) -> {
          if (i == 0
              || !Invalidation.pastBoth(keys.get(i - 1))
                  .equals(Invalidation.pastBoth(keys.get(i)))) {
            taken.add(Invalidation.read(view, keys.get(i), requireNonNull(stored)));
          }
        });
    return taken;
  }

  private static void markDirty(View view, Part root, Map<String, Long> sinceById) {
    List<Map.Entry<String, Long>> roots = List.copyOf(sinceById.entrySet());
    view.forEach(
        roots.stream().map(each -> view.keys.rendered() + Keys.root(root, each.getKey())).toList(),
        (i, renderedAt) -> {
          if (renderedAt == null
              || ByteBuffer.wrap(renderedAt).getLong() < roots.get(i).getValue()) {
            view.markDirty(Keys.root(root, roots.get(i).getKey()));
          }
        });
  }

  private static void moveUp(View view, Part part, Map<String, Long> sinceById) {
    List<Map.Entry<String, Long>> rows = List.copyOf(sinceById.entrySet());
    String table = Keys.rows(view.tableOf(part));
    Map<String, Long> sinceByValue = new LinkedHashMap<>();
    view.forEach(
        rows.stream().map(each -> table + each.getKey()).toList(),
        (i, stored) -> {
          String value = JoinValues.of(view.decode(requireNonNull(stored)).row(), part.ownIndex());
          if (value != null) {
            sinceByValue.merge(value, rows.get(i).getValue(), Math::max);
          }
        });
    List<Invalidation> above =
        sinceByValue.entrySet().stream()
            .map(each -> new Invalidation(part, each.getKey(), each.getValue(), ""))
            .toList();
    List<String> keys = above.stream().map(each -> each.key(view)).toList();
    view.forEach(
        keys,
        (i, stored) -> {
          if (stored == null
              || Invalidation.read(view, keys.get(i), stored).since() < above.get(i).since()) {
            above.get(i).put(view);
          }
        });
  }
}
