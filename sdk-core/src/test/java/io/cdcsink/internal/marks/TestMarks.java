package io.cdcsink.internal.marks;

import io.cdcsink.checkpoint.Position;
import java.util.Map;

/** Makes and moves marks with no destination. */
public final class TestMarks {
  private TestMarks() {}

  public static PartitionMark at(Position position) {
    var own = new PartitionMark("pipeline", "id", "writer");
    move(own, position);
    return own;
  }

  public static void move(PartitionMark own, Position position) {
    own.mark = new Mark(position, Map.of(), Map.of());
  }
}
