package io.cdcsink.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Change;
import io.cdcsink.source.SourceRecord;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A change that could not be applied, with all that is needed to send it again. A queue keeps it as
 * {@link #toJson()}. Immutable.
 */
public final class DeadLetter {
  /** The header that marks a dead letter on a topic. Its value is the format number. */
  public static final String HEADER = "cdcsink.dead-letter";

  private final Instant time;
  private final String pipeline;
  private final @Nullable String sink;
  private final String reason;
  private final @Nullable String detail;
  private final int attempts;
  private final @Nullable Change change;
  private final List<Original> records;

  /** A record and the partition that it came from. */
  public record Original(String partition, SourceRecord record) {}

  /** A letter of these parts, each of which its accessor describes. */
  public DeadLetter(
      Instant time,
      String pipeline,
      @Nullable String sink,
      String reason,
      @Nullable String detail,
      int attempts,
      @Nullable Change change,
      List<Original> records) {
    this.time = time;
    this.pipeline = pipeline;
    this.sink = sink;
    this.reason = reason;
    this.detail = detail;
    this.attempts = attempts;
    this.change = change;
    this.records = List.copyOf(records);
  }

  /** A short name for the letter, which stays the same when the change fails again. */
  public String id() {
    Original last = records.get(records.size() - 1);
    String place = sink + "\0" + last.partition() + "\0" + last.record().offset();
    return UUID.nameUUIDFromBytes(place.getBytes(UTF_8))
        .toString()
        .replace("-", "")
        .substring(0, 10);
  }

  /** When the change first failed. */
  public Instant time() {
    return time;
  }

  /** The pipeline's name. */
  public String pipeline() {
    return pipeline;
  }

  /** The sink that failed; null if the record failed before the sinks, and so for them all. */
  public @Nullable String sink() {
    return sink;
  }

  /** Why the change failed. It holds no row contents. */
  public String reason() {
    return reason;
  }

  /** The message of a server or a function, which may quote the row. */
  public @Nullable String detail() {
    return detail;
  }

  /** How often the change was tried. */
  public int attempts() {
    return attempts;
  }

  /** Null if the record could not be decoded. */
  public @Nullable Change change() {
    return change;
  }

  /** The originals; several if partial changes were merged. */
  public List<Original> records() {
    return records;
  }

  /** The stored form: one line of JSON. Bytes that are not UTF-8 are {@code {"base64": ...}}. */
  public String toJson() {
    return DeadLetterJson.write(this);
  }

  /**
   * Parses the text that {@link #toJson()} wrote. Its change has its identity and time, but empty
   * rows.
   *
   * @throws BadChangeException if it is damaged
   * @throws SetupException if it is in a newer format
   */
  public static DeadLetter fromJson(String json) {
    return DeadLetterJson.read(json);
  }

  /** Leaves out the detail and the records, to keep row contents out of logs. */
  @Override
  public String toString() {
    return "DeadLetter[" + reason + "]";
  }
}
