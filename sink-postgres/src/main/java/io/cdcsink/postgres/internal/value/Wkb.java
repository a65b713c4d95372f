package io.cdcsink.postgres.internal.value;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** A geometry in well-known binary. Each method reads it, so call only one. */
final class Wkb {
  private static final int POINT = 1;
  private static final int LINE = 2;
  private static final int POLYGON = 3;
  private static final int HAS_SRID = 0x20000000;

  private final ByteBuffer bytes;
  private final int type;

  Wkb(byte[] wkb) {
    bytes = ByteBuffer.wrap(wkb);
    bytes.order(bytes.get() == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    type = bytes.getInt();
  }

  /**
   * The geometry as PostGIS reads it. MySQL's connector sends the SRID beside the bytes, and not in
   * them.
   */
  String extendedHex(int srid) {
    if (srid == 0 || (type & HAS_SRID) != 0) {
      return HexFormat.of().formatHex(bytes.array());
    }
    ByteBuffer extended = ByteBuffer.allocate(bytes.limit() + Integer.BYTES).order(bytes.order());
    extended.put(bytes.get(0)).putInt(type | HAS_SRID).putInt(srid).put(bytes);
    return HexFormat.of().formatHex(extended.array());
  }

  /** As "(x,y)". */
  String point() {
    if (type != POINT) {
      throw new IllegalArgumentException("not a point");
    }
    return nextPoint();
  }

  /** The points of a line, or of a polygon without holes. */
  List<String> points() {
    if (type != LINE && (type != POLYGON || bytes.getInt() != 1)) {
      throw new IllegalArgumentException("neither a line nor a ring");
    }
    List<String> points = new ArrayList<>();
    for (int left = bytes.getInt(); left > 0; left--) {
      points.add(nextPoint());
    }
    return points;
  }

  private String nextPoint() {
    return "(" + bytes.getDouble() + "," + bytes.getDouble() + ")";
  }
}
