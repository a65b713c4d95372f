package io.cdcsink.redis.internal.guard;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.internal.StoredFormats;
import io.cdcsink.sink.Guard;
import java.time.Instant;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A guard as Redis holds it: {@code FORMAT|OWNER|STATE|TIME|VERSION}. The state is r for a row and
 * d for a deleted one, and the time is in milliseconds, or empty. guards.lua and write.lua read
 * guards too.
 */
public final class StoredGuard {
  private static final int FORMAT = 1;
  private static final Pattern STORED =
      Pattern.compile(FORMAT + "\\|[^|]*\\|([rd])\\|([^|]*)\\|(.+)");
  private static final Pattern ANY_FORMAT = Pattern.compile("(\\d{1,9})\\|");

  private StoredGuard() {}

  public static byte[] of(Change change, String owner) {
    return of(Guard.of(change), owner);
  }

  /** The guard, under the owner of the stored guard whose place it takes. */
  public static byte[] replacing(String stored, Guard guard) {
    return of(guard, stored.split("\\|", 3)[1]);
  }

  private static byte[] of(Guard guard, String owner) {
    Instant time = guard.sourceTime();
    String state = guard.deleted() ? "|d|" : "|r|";
    String millis = time == null ? "" : Long.toString(time.toEpochMilli());
    return (FORMAT + "|" + owner + state + millis + "|" + guard.version().encode())
        .getBytes(ISO_8859_1);
  }

  /**
   * Reads a guard that a change to the table has met.
   *
   * @throws SetupException if the guard is damaged or in a newer format
   */
  public static Guard read(byte[] stored, Table table) {
    String text = new String(stored, ISO_8859_1);
    Matcher guard = STORED.matcher(text);
    try {
      if (guard.matches()) {
        return new Guard(
            Version.decode(guard.group(3)),
            guard.group(2).isEmpty() ? null : Instant.ofEpochMilli(Long.parseLong(guard.group(2))),
            guard.group(1).equals("d"));
      }
    } catch (IllegalArgumentException e) {
      throw damaged(table);
    }
    Matcher format = ANY_FORMAT.matcher(text);
    if (format.lookingAt()) {
      StoredFormats.requireKnown(
          "A guard of " + table + " in Redis", Integer.parseInt(format.group(1)), FORMAT);
    }
    throw damaged(table);
  }

  /** Whatever its format, a guard names its owner second. See {@link RowKeys}. */
  public static boolean isOwnedBy(byte[] stored, List<String> owners) {
    String[] parts = new String(stored, ISO_8859_1).split("\\|", 3);
    return parts.length == 3
        && !parts[1].isEmpty()
        && owners.stream()
            .anyMatch(owner -> parts[1].startsWith(owner) || owner.startsWith(parts[1]));
  }

  private static SetupException damaged(Table table) {
    return new SetupException(
        ("A guard of %s in Redis is damaged: something else wrote to the keys under cdcsink/."
                + " Restore them, or remove them and read the log again.")
            .formatted(table));
  }
}
