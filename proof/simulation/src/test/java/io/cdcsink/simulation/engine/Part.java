package io.cdcsink.simulation.engine;

import io.cdcsink.change.Row;
import java.util.HashMap;
import java.util.Map;

/** What one server of the copy holds. All of it shares one fate. */
final class Part {
  final Map<String, Row> rows = new HashMap<>();

  /** Each key's last change and each table's last truncate, which stand for their guards. */
  final Map<String, Event> guards = new HashMap<>();

  final Map<String, String> marks = new HashMap<>();

  /** By table: the number of the loss that last emptied it. */
  final Map<String, Integer> emptied = new HashMap<>();

  Part snapshot() {
    var snapshot = new Part();
    snapshot.rows.putAll(rows);
    snapshot.guards.putAll(guards);
    snapshot.marks.putAll(marks);
    snapshot.emptied.putAll(emptied);
    return snapshot;
  }

  Event guardOf(Event event) {
    Event own = guards.get(event.key());
    Event floor = guards.get(event.table());
    return own == null || (floor != null && floor.version() > own.version()) ? floor : own;
  }

  /** Whether the event, or a newer one, has its effect here. */
  boolean holds(Event event) {
    Event guard = guardOf(event);
    return guard != null && guard.version() >= event.version() && !lacksRowOf(guard);
  }

  /** Whether the guard is that of a row which was removed behind the sink's back. */
  boolean lacksRowOf(Event guard) {
    return guard.row() != null && !rows.containsKey(guard.key()) && guardOf(guard).equals(guard);
  }
}
