package io.cdcsink.checkpoint;

import static io.cdcsink.internal.json.StoredJson.member;
import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Json;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.json.JsonSlice;
import io.cdcsink.internal.json.StoredJson;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Every record of a partition before its {@link #position()} is finished for every sink. A store
 * keeps it as {@link #toJson()}. Immutable.
 */
public final class Checkpoint {
  private static final Json NO_DIGESTS = Json.parse("null");

  private final Position position;
  private final String logId;
  private final Map<String, String> formatState;
  private final Set<String> sinks;
  private final Map<String, String> marks;
  private final Json digests;

  /** A checkpoint of these parts, each of which its accessor describes. */
  public Checkpoint(
      Position position, String logId, Map<String, String> formatState, Set<String> sinks) {
    this(position, logId, formatState, sinks, Map.of(), NO_DIGESTS);
  }

  private Checkpoint(
      Position position,
      String logId,
      Map<String, String> formatState,
      Set<String> sinks,
      Map<String, String> marks,
      Json digests) {
    this.digests = digests;
    this.marks = Collections.unmodifiableMap(new TreeMap<>(marks));
    this.position = position;
    this.logId = logId;
    this.formatState = Collections.unmodifiableMap(new TreeMap<>(formatState));
    this.sinks = Collections.unmodifiableSet(new TreeSet<>(sinks));
  }

  /** A bare position, as an operator's reset leaves it. */
  public static Checkpoint at(Position position) {
    return new Checkpoint(position, "", Map.of(), Set.of());
  }

  /** The next record to read. */
  public Position position() {
    return position;
  }

  /**
   * Tells this log from another of the same name, such as a Kafka topic's id; empty if the source
   * has none.
   */
  public String logId() {
    return logId;
  }

  /** Whether it was made in another log of the same name. An unknown id counts as the same. */
  public boolean isOfAnotherLogThan(String otherLogId) {
    return !logId.isEmpty() && !otherLogId.isEmpty() && !logId.equals(otherLogId);
  }

  /** The format's state at the position, by topic. */
  public Map<String, String> formatState() {
    return formatState;
  }

  /** The sinks' names; empty if another tool wrote the position. */
  public Set<String> sinks() {
    return sinks;
  }

  /** For each sink that keeps a mark of this position in its destination, the mark's name. */
  public Map<String, String> marks() {
    return marks;
  }

  /** This checkpoint with other {@link #marks()}. */
  public Checkpoint withMarks(Map<String, String> otherMarks) {
    return new Checkpoint(position, logId, formatState, sinks, otherMarks, digests);
  }

  /**
   * Short digests of the settings that shaped the rows of each table before the position. A later
   * run compares them with its own. Their form is the engine's, and JSON's null if no run has noted
   * any.
   */
  public Json digests() {
    return digests;
  }

  /** This checkpoint with other {@link #digests()}. */
  public Checkpoint withDigests(Json otherDigests) {
    return new Checkpoint(position, logId, formatState, sinks, marks, otherDigests);
  }

  /** The stored form: one line of JSON with a format number. */
  public String toJson() {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("format", StoredJson.CHECKPOINT_FORMAT);
    json.put("offset", position.offset());
    json.put("cursor", position.cursor());
    json.put("logId", logId);
    json.put("formatState", formatState);
    json.put("sinks", sinks);
    json.put("marks", marks);
    json.put("digests", digests);
    return Json.of(json).text();
  }

  /**
   * Parses the text that {@link #toJson()} wrote.
   *
   * @param where names the stored checkpoint in an error
   * @throws SetupException if it is damaged or in a newer format
   */
  public static Checkpoint fromJson(String text, String where) {
    try {
      JsonSlice json =
          StoredJson.parse(text, StoredJson.CHECKPOINT_FORMAT, "The checkpoint " + where);
      return new Checkpoint(
          new Position(
              Long.parseLong(member(json, "offset").text()), member(json, "cursor").text()),
          member(json, "logId").text(),
          texts(member(json, "formatState")),
          member(json, "sinks").values().stream().map(JsonSlice::text).collect(Collectors.toSet()),
          // Format 1 has neither of these.
          texts(requireNonNullElse(json.get("marks"), JsonSlice.EMPTY)),
          Json.parse(requireNonNullElse(json.get("digests"), JsonSlice.NULL).text()));
    } catch (BadChangeException | IllegalArgumentException | ClassCastException e) {
      throw new SetupException(
          "The checkpoint %s is damaged. Restore it, or remove it to read from the start."
              .formatted(where));
    }
  }

  private static Map<String, String> texts(JsonSlice object) {
    Map<String, String> texts = new HashMap<>();
    object.toMap().forEach((name, text) -> texts.put(name, (String) text));
    return texts;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Checkpoint that
        && position.equals(that.position)
        && logId.equals(that.logId)
        && formatState.equals(that.formatState)
        && sinks.equals(that.sinks)
        && marks.equals(that.marks)
        && digests.equals(that.digests);
  }

  @Override
  public int hashCode() {
    return Objects.hash(position, logId, formatState, sinks, marks, digests);
  }

  @Override
  public String toString() {
    return toJson();
  }
}
