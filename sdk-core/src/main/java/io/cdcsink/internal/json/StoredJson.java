package io.cdcsink.internal.json;

import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.internal.StoredFormats;

/**
 * Reads the stored forms of checkpoints and dead letters. A missing member is damage. Every start
 * reads a checkpoint, so this avoids Jackson's data binding, which is slow to load.
 */
public final class StoredJson {
  public static final int CHECKPOINT_FORMAT = 2;
  public static final int DEAD_LETTER_FORMAT = 1;

  private StoredJson() {}

  /**
   * Parses a stored object.
   *
   * @param what begins the error, as in "A dead letter"
   * @throws SetupException if its format number is above {@code newest}
   */
  public static JsonSlice parse(String text, int newest, String what) {
    JsonSlice json = JsonSlice.parse(text);
    StoredFormats.requireKnown(what, Long.parseLong(text(json, "format")), newest);
    return json;
  }

  public static JsonSlice member(JsonSlice json, String name) {
    JsonSlice member = json.get(name);
    if (member == null) {
      throw new IllegalArgumentException(name);
    }
    return member;
  }

  public static String text(JsonSlice json, String name) {
    return member(json, name).text();
  }
}
