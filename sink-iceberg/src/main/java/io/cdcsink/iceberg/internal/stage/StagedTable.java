package io.cdcsink.iceberg.internal.stage;

import io.cdcsink.change.Change;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.iceberg.internal.column.Cells;
import io.cdcsink.iceberg.internal.column.Fields;
import io.cdcsink.iceberg.internal.column.Slot;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.types.Type;

/** One table's staged changes, in order of arrival, as chunks of its stage's file. */
public final class StagedTable {
  private final String target;
  private final io.cdcsink.change.Table source;
  private final TempFile file;
  private final Cells cells = new Cells();
  private final List<Slot> slots = new ArrayList<>();
  private final Map<String, int[]> slotsByColumn = new HashMap<>();
  private final List<Chunk> chunks = new ArrayList<>();
  private int size;

  private record Chunk(long start, int length) {}

  StagedTable(String target, io.cdcsink.change.Table source, TempFile file) {
    this.target = target;
    this.source = source;
    this.file = file;
  }

  public String target() {
    return target;
  }

  public io.cdcsink.change.Table source() {
    return source;
  }

  public List<Slot> slots() {
    return slots;
  }

  /** The number of changes. */
  public int size() {
    return size;
  }

  /** Adds the change to {@code out}, or leaves that as it was. */
  void encode(Change change, Encoder out) {
    int start = out.size();
    try {
      StagedChange.writeHead(change, Positions.of(change), out);
      out.room(Integer.BYTES).putInt(0);
      int cellsStart = out.size();
      cells.forEach(
          change,
          (column, type, role, value) -> {
            int slot = slotOf(column, type, role);
            if (value != null) {
              out.room(Short.BYTES).putShort((short) slot);
              out.value(type, value);
            }
          });
      out.room(0).putInt(cellsStart - Integer.BYTES, out.size() - cellsStart);
    } catch (RuntimeException e) {
      out.cutTo(start);
      throw e;
    }
  }

  private int slotOf(String column, Type type, Slot.Role role) {
    int[] known = slotsByColumn.get(column);
    if (known == null) {
      Fields.checkName(column);
      known = new int[0];
    }
    for (int number : known) {
      Slot slot = slots.get(number);
      if (slot.role() == role && slot.type().equals(type)) {
        return number;
      }
    }
    if (slots.size() >= 2 * Fields.MOST) {
      throw new BadChangeException("its table has more columns than a history's " + Fields.MOST);
    }
    int[] more = Arrays.copyOf(known, known.length + 1);
    more[known.length] = slots.size();
    slotsByColumn.put(column, more);
    slots.add(new Slot(column, type, role));
    return slots.size() - 1;
  }

  void append(Encoder encoded, int changes) {
    chunks.add(new Chunk(file.append(encoded.contents()), encoded.size()));
    size += changes;
  }

  public void forEach(Consumer<StagedChange> visitor) {
    int index = 0;
    for (Chunk chunk : chunks) {
      ByteBuffer in = file.read(chunk.start, chunk.length);
      while (in.hasRemaining()) {
        visitor.accept(StagedChange.read(index++, in));
      }
    }
  }
}
