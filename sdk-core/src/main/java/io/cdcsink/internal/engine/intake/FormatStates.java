package io.cdcsink.internal.engine.intake;

import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One partition's format states, by topic. Each unfinished page keeps a snapshot of them, so
 * snapshots share all that has not changed between them (G6).
 */
final class FormatStates {
  private final Map<String, String> current;
  private Map<String, String> base;
  private @Nullable Edit last;
  private int edits;

  /** A null state removes its topic's. */
  private static final class Edit {
    final String topic;
    final @Nullable String state;
    final @Nullable Edit previous;

    Edit(String topic, @Nullable String state, @Nullable Edit previous) {
      this.topic = topic;
      this.state = state;
      this.previous = previous;
    }
  }

  FormatStates(Map<String, String> initial) {
    current = new HashMap<>(initial);
    base = initial;
  }

  @Nullable String get(String topic) {
    return current.get(topic);
  }

  void set(String topic, @Nullable String state) {
    if (Objects.equals(current.get(topic), state)) {
      return;
    }
    current.compute(topic, (same, old) -> state);
    last = new Edit(topic, state, last);
    // The map is copied once for as many edits as it has entries.
    if (++edits >= current.size()) {
      base = Map.copyOf(current);
      last = null;
      edits = 0;
    }
  }

  /** The snapshot never changes, and any thread may read it. */
  Map<String, String> snapshot() {
    return last == null ? base : new Snapshot(base, last);
  }

  /** Few are ever read, so each is put together only then. */
  private static final class Snapshot extends AbstractMap<String, String> {
    private final Map<String, String> base;
    private final Edit last;
    private volatile @Nullable Map<String, String> whole;

    Snapshot(Map<String, String> base, Edit last) {
      this.base = base;
      this.last = last;
    }

    @Override
    public Set<Entry<String, String>> entrySet() {
      return whole().entrySet();
    }

    @Override
    public @Nullable String get(Object topic) {
      return whole().get(topic);
    }

    private Map<String, String> whole() {
      Map<String, String> known = whole;
      if (known == null) {
        Deque<Edit> oldestFirst = new ArrayDeque<>();
        for (Edit edit = last; edit != null; edit = edit.previous) {
          oldestFirst.push(edit);
        }
        Map<String, String> states = new HashMap<>(base);
        oldestFirst.forEach(edit -> states.compute(edit.topic, (same, old) -> edit.state));
        known = Collections.unmodifiableMap(states);
        whole = known;
      }
      return known;
    }
  }
}
