package io.cdcsink.checkpoint;

import io.cdcsink.change.Json;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.json.JsonSlice;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Every record of a partition before {@code position} is finished for every sink.
 *
 * @param logId tells this log from another of the same name, such as a Kafka topic's id; empty if
 *     the source has none
 * @param formatState the format's state at the position, by topic
 * @param sinks the sinks' names; empty if another tool wrote the position
 */
public record Checkpoint(
    Position position, String logId, Map<String, String> formatState, Set<String> sinks) {
  private static final int FORMAT = 1;

  public Checkpoint {
    formatState = Collections.unmodifiableMap(new TreeMap<>(formatState));
    sinks = Collections.unmodifiableSet(new TreeSet<>(sinks));
  }

  /** A bare position, as an operator's reset leaves it. */
  public static Checkpoint at(Position position) {
    return new Checkpoint(position, "", Map.of(), Set.of());
  }

  /** The stored form: one line of JSON with a format number. */
  public String toJson() {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("format", FORMAT);
    json.put("offset", position.offset());
    json.put("cursor", position.cursor());
    json.put("logId", logId);
    json.put("formatState", formatState);
    json.put("sinks", sinks);
    return Json.of(json).text();
  }

  /**
   * Reads what {@link #toJson()} wrote.
   *
   * @param where names the stored checkpoint in an error
   * @throws SetupException if it is damaged or in a newer format
   */
  public static Checkpoint fromJson(String text, String where) {
    try {
      JsonSlice json = JsonSlice.parse(text);
      long format = Long.parseLong(member(json, "format").text());
      if (format > FORMAT) {
        throw new SetupException(
            "The checkpoint %s has format %d, and this release reads up to %d. Upgrade cdcsink."
                .formatted(where, format, FORMAT));
      }
      Map<String, String> state = new HashMap<>();
      member(json, "formatState").toMap().forEach((k, v) -> state.put(k, (String) v));
      return new Checkpoint(
          new Position(
              Long.parseLong(member(json, "offset").text()), member(json, "cursor").text()),
          member(json, "logId").text(),
          state,
          member(json, "sinks").values().stream().map(JsonSlice::text).collect(Collectors.toSet()));
    } catch (BadChangeException | IllegalArgumentException | ClassCastException e) {
      throw new SetupException(
          "The checkpoint %s is damaged. Restore it, or remove it to read from the start."
              .formatted(where));
    }
  }

  private static JsonSlice member(JsonSlice json, String name) {
    JsonSlice member = json.get(name);
    if (member == null) {
      throw new IllegalArgumentException(name);
    }
    return member;
  }
}
