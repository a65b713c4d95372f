package io.cdcsink.redis.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.failure.BadChangeException;

/** Keeps our keys and the user's apart. */
public final class OwnKeys {
  /**
   * The prefix has no colon, so the keys of a table named cdcsink cannot collide with these keys.
   */
  public static final String PREFIX = "cdcsink/";

  private OwnKeys() {}

  public static byte[] named(String name) {
    return (PREFIX + name).getBytes(UTF_8);
  }

  /**
   * Checks a key that was made from a row.
   *
   * @throws BadChangeException if it could be one of ours
   */
  public static String requireNotOurs(String key) {
    if (key.startsWith(PREFIX)) {
      throw new BadChangeException(
          "its Redis key would start with "
              + PREFIX
              + ", which is kept for guards and checkpoints");
    }
    return key;
  }
}
