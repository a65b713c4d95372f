package io.cdcsink.differential.check;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Base64;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** A document holds a shape as its producer wrote it: as text, as fields or as WKB. */
final class Shapes {
  private static final Pattern NUMBER = Pattern.compile("-?[\\d.]+");
  private static final int POINT_BYTES = 16;

  private Shapes() {}

  /** The numbers in it, which all those forms share. */
  static String coordinates(JsonNode shape) {
    Set<Double> numbers = new TreeSet<>();
    collect(shape, numbers);
    return numbers.toString();
  }

  private static void collect(JsonNode shape, Set<Double> numbers) {
    if (shape.hasNonNull("wkb")) {
      ByteBuffer wkb = ByteBuffer.wrap(Base64.getDecoder().decode(shape.path("wkb").asText()));
      wkb.order(wkb.get(0) == 1 ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
      // The header of a point, a line or a polygon with one ring is shorter than a point.
      wkb.position(wkb.limit() % POINT_BYTES);
      while (wkb.hasRemaining()) {
        numbers.add(wkb.getDouble());
      }
    } else if (shape.isContainerNode()) {
      shape.forEach(part -> collect(part, numbers));
    } else {
      NUMBER
          .matcher(shape.asText())
          .results()
          .forEach(number -> numbers.add(Double.valueOf(number.group())));
    }
  }
}
