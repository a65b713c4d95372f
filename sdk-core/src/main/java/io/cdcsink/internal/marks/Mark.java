package io.cdcsink.internal.marks;

import io.cdcsink.change.Json;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.json.JsonSlice;
import io.cdcsink.internal.json.StoredJson;
import io.cdcsink.internal.shared.FullNames;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.RowProbe.Witness;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Records that one sink holds all of one partition's changes before a position.
 *
 * @param position null for the beginning, when the sink holds nothing
 * @param formatState as of the position, so that reading can go on from there
 * @param targets the evidence that each of the sink's tables or indices is still whole
 */
public record Mark(
    @Nullable Position position, Map<String, String> formatState, Map<String, Target> targets) {
  static final Mark BEGINNING = new Mark(null, Map.of(), Map.of());

  private static final int FORMAT = 1;

  /** A table or an index: its generation, some rows that it held then, and their source table. */
  record Target(String generation, List<Witness> witnesses, Table source) {}

  static Mark at(@Nullable Checkpoint checkpoint, Map<String, Target> targets) {
    return checkpoint == null
        ? BEGINNING
        : new Mark(checkpoint.position(), checkpoint.formatState(), targets);
  }

  /** -1 for the beginning. */
  public long offset() {
    return position == null ? -1 : position.offset();
  }

  /**
   * Whether reading must go on from here, and not from the checkpoint. Two cursors of one offset
   * have no order, and the mark's is the one that the destination vouches for.
   */
  public boolean precedes(Checkpoint checkpoint) {
    return offset() <= checkpoint.position().offset() && !checkpoint.position().equals(position);
  }

  Mark with(Map<String, Target> otherTargets) {
    return new Mark(position, formatState, otherTargets);
  }

  /** Without the targets of other source tables. */
  Mark onlyOf(Predicate<Table> sources) {
    Map<String, Target> kept = new HashMap<>(targets);
    kept.values().removeIf(target -> !sources.test(target.source));
    return with(kept);
  }

  String toJson(String writer) {
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    json.put("format", FORMAT);
    json.put("writer", writer);
    json.put("offset", offset());
    json.put("cursor", position == null ? "" : position.cursor());
    json.put("formatState", formatState);
    Map<String, Object> byName = new TreeMap<>();
    targets.forEach(
        (name, target) ->
            byName.put(
                name,
                List.of(
                    target.generation,
                    target.witnesses.stream().map(Mark::toList).toList(),
                    FullNames.parts(target.source))));
    json.put("targets", byName);
    return Json.of(json).text();
  }

  private static List<Object> toList(Witness witness) {
    return List.of(witness.row(), witness.guard().version().encode(), witness.guard().deleted());
  }

  /** Null if there is none. A damaged mark proves nothing, so it counts as none. */
  static @Nullable Mark fromJson(@Nullable String text) {
    if (text == null) {
      return null;
    }
    try {
      JsonSlice json = parse(text);
      long offset = Long.parseLong(StoredJson.text(json, "offset"));
      Map<String, String> state = new HashMap<>();
      StoredJson.member(json, "formatState").byName().forEach((k, v) -> state.put(k, v.text()));
      Map<String, Target> targets = new HashMap<>();
      StoredJson.member(json, "targets").byName().forEach((k, v) -> targets.put(k, target(k, v)));
      return new Mark(
          offset < 0 ? null : new Position(offset, StoredJson.text(json, "cursor")),
          state,
          targets);
    } catch (BadChangeException | IllegalArgumentException | IndexOutOfBoundsException damaged) {
      return null;
    }
  }

  /** The writer of a stored mark, which {@link #fromJson} must be able to read. */
  static String writerOf(String text) {
    return StoredJson.text(parse(text), "writer");
  }

  private static JsonSlice parse(String text) {
    return StoredJson.parse(text, FORMAT, "A mark in the destination");
  }

  private static Target target(String name, JsonSlice json) {
    List<JsonSlice> parts = json.values();
    List<String> source = parts.get(2).values().stream().map(JsonSlice::text).toList();
    return new Target(
        parts.get(0).text(),
        parts.get(1).values().stream().map(JsonSlice::values).map(w -> witness(name, w)).toList(),
        FullNames.fromParts(source));
  }

  private static Witness witness(String target, List<JsonSlice> parts) {
    var guard =
        new Guard(
            Version.decode(parts.get(1).text()), null, Boolean.parseBoolean(parts.get(2).text()));
    return new Witness(target, parts.get(0).text(), guard);
  }
}
