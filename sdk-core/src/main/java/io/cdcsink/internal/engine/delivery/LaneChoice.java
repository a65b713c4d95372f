package io.cdcsink.internal.engine.delivery;

import java.util.List;

/**
 * Picks the lane for a change. Each key has a home lane, but a quiet stream uses the first lane
 * alone, since a small batch costs a destination nearly as much as two. A key's unfinished changes
 * are never in two lanes.
 */
record LaneChoice(List<LaneWriter> writers) {

  Lane laneFor(RowId id) {
    LaneWriter first = writers.get(0);
    LaneWriter home = writers.get(id.homeLane(writers.size()));
    // A lane in an outage needs changes, since only a write of its own ends the outage.
    boolean mayLeave = home.lane().isIdle() && !home.isInOutage();
    return (first.lane().hosts(id) || (mayLeave && first.keepsUp()) ? first : home).lane();
  }
}
