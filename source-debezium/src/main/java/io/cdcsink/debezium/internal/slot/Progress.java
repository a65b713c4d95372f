package io.cdcsink.debezium.internal.slot;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.debezium.internal.catalog.Coverage;
import io.cdcsink.failure.SetupException;
import java.util.Arrays;

/**
 * What a position means here.
 *
 * @param position its offset is where the log is read on: the end of a transaction, or where the
 *     slot began. Its cursor holds the coverage
 */
public record Progress(Position position, Coverage coverage) {
  private static final int FORMAT = 2;
  private static final ObjectMapper JSON = new ObjectMapper();

  public static Progress of(long lsn, Coverage coverage) {
    ObjectNode cursor = JSON.createObjectNode().put("format", FORMAT);
    cursor.setAll(JSON.<ObjectNode>valueToTree(coverage));
    return new Progress(new Position(lsn, cursor.toString()), coverage);
  }

  public static Progress of(Position position) {
    try {
      if (JSON.readTree(position.cursor()) instanceof ObjectNode cursor && cursor.has("tables")) {
        return of(position.offset(), coverage(cursor));
      }
    } catch (JsonProcessingException damaged) {
      // Reported below.
    }
    throw new SetupException(
        "The checkpoint is not one that DebeziumSource wrote. " + Slot.START_OVER);
  }

  private static Coverage coverage(ObjectNode cursor) throws JsonProcessingException {
    JsonNode format = cursor.path("format");
    if (format.asLong() > FORMAT) {
      throw new SetupException(
          "The checkpoint's cursor has format %s, and this release reads up to %d. Upgrade cdcsink."
              .formatted(format, FORMAT));
    }
    if (format.asLong() == FORMAT) {
      return JSON.treeToValue(cursor.without("format"), Coverage.class);
    }
    // Format 1 has only the tables whose snapshot is complete.
    return Coverage.of(
        Arrays.stream(JSON.treeToValue(cursor.get("tables"), String[].class)).collect(toSet()));
  }

  public long lsn() {
    return position.offset();
  }

  public Progress at(long lsn) {
    return new Progress(new Position(lsn, position.cursor()), coverage);
  }

  public Progress with(Coverage changed) {
    return changed.equals(coverage) ? this : of(lsn(), changed);
  }
}
