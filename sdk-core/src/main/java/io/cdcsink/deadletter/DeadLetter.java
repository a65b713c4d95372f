package io.cdcsink.deadletter;

import io.cdcsink.change.Change;
import io.cdcsink.source.SourceRecord;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A change that could not be applied, with all that is needed to send it again.
 *
 * @param sink the one that failed; null if the record failed before the sinks, and so for them all
 * @param reason holds no row contents
 * @param detail what a server or function said, which may quote the row
 * @param change null if the record could not be decoded
 * @param records the originals; several if partial changes were merged
 */
public record DeadLetter(
    Instant time,
    String pipeline,
    @Nullable String sink,
    String reason,
    @Nullable String detail,
    int attempts,
    @Nullable Change change,
    List<Original> records) {
  /** The header that marks a dead letter on a topic. Its value is the format number. */
  public static final String HEADER = "cdcsink.dead-letter";

  /** The number of the stored form. */
  public static final int FORMAT = 1;

  /** A record and the partition that it came from. */
  public record Original(String partition, SourceRecord record) {}

  /** The stored form: one line of JSON. Bytes that are not UTF-8 are {@code {"base64": ...}}. */
  public String toJson() {
    return DeadLetterJson.write(this);
  }

  /**
   * Reads what {@link #toJson()} wrote. Its change has its identity and time, but empty rows.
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
