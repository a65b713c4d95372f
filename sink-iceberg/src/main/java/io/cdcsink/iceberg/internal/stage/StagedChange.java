package io.cdcsink.iceberg.internal.stage;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.iceberg.internal.column.Slot;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.ObjIntConsumer;
import org.apache.avro.util.Utf8;
import org.jspecify.annotations.Nullable;

/**
 * A change as it is read back from the stage.
 *
 * @param index its place among its table's staged changes
 * @param sourceTime in microseconds
 * @param listed for a partial change, the columns that it sets or that it lacks; else null
 * @param listsMissing whether {@code listed} are the columns that it lacks
 * @param cells each a slot's number and a value
 */
public record StagedChange(
    int index,
    Operation operation,
    Utf8 key,
    Utf8 position,
    Utf8 version,
    @Nullable Long sourceTime,
    @Nullable Set<String> listed,
    boolean listsMissing,
    ByteBuffer cells) {
  private static final Operation[] OPERATIONS = Operation.values();
  private static final long NO_TIME = Long.MIN_VALUE;

  /** Writes all but the cells, which must follow with their length in front. */
  @SuppressWarnings("EnumOrdinal") // read by the same process
  static void writeHead(Change change, String position, Encoder out) {
    out.room(1).put((byte) change.operation().ordinal());
    out.text(change.key().id());
    out.text(position);
    out.text(change.version().encode());
    Instant time = change.sourceTime();
    out.room(Long.BYTES).putLong(time == null ? NO_TIME : micros(time));
    if (!change.isPartial()) {
      out.room(Integer.BYTES).putInt(-1);
      return;
    }
    boolean listsMissing = !change.missingColumns().isEmpty();
    Set<String> listed = listsMissing ? change.missingColumns() : change.row().columns();
    out.room(Integer.BYTES + 1).putInt(listed.size()).put((byte) (listsMissing ? 1 : 0));
    listed.forEach(out::text);
  }

  private static long micros(Instant time) {
    return TimeUnit.SECONDS.toMicros(time.getEpochSecond())
        + time.getLong(ChronoField.MICRO_OF_SECOND);
  }

  static StagedChange read(int index, ByteBuffer in) {
    Operation operation = OPERATIONS[in.get()];
    Utf8 key = Encoder.readText(in);
    Utf8 position = Encoder.readText(in);
    Utf8 version = Encoder.readText(in);
    long time = in.getLong();
    int count = in.getInt();
    boolean listsMissing = count >= 0 && in.get() != 0;
    Set<String> listed = count < 0 ? null : new HashSet<>();
    for (int i = 0; listed != null && i < count; i++) {
      listed.add(Encoder.readText(in).toString());
    }
    int length = in.getInt();
    ByteBuffer cells = in.slice(in.position(), length);
    in.position(in.position() + length);
    return new StagedChange(
        index,
        operation,
        key,
        position,
        version,
        time == NO_TIME ? null : time,
        listed,
        listsMissing,
        cells);
  }

  /** Whether the change gives the source column a value, which may be null. */
  public boolean sets(String column) {
    return listed == null || listed.contains(column) != listsMissing;
  }

  /** Visits each value with its slot's number. Call it once. */
  public void forEachCell(List<Slot> slots, ObjIntConsumer<Object> visitor) {
    while (cells.hasRemaining()) {
      int slot = cells.getShort();
      visitor.accept(Encoder.readValue(slots.get(slot).type(), cells), slot);
    }
  }
}
