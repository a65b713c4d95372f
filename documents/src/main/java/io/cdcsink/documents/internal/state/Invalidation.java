package io.cdcsink.documents.internal.state;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.cdcsink.documents.internal.definition.Part;
import io.cdcsink.documents.internal.store.Range;
import java.nio.ByteBuffer;

/**
 * That the rows with some join value have changed in one part, so that every document above them
 * needs rendering. A large one is expanded in pages, under a key of its own, so that a new change
 * neither restarts it nor is lost in it.
 *
 * @param since documents that were rendered at this offset or later have the change already
 * @param cursor the last parent that was expanded; empty if none was
 */
public record Invalidation(Part part, String value, long since, String cursor) {
  private static final char RESUMED = '0';
  private static final char NEW = '1';

  public static Invalidation read(View view, String key, byte[] stored) {
    String name = key.substring(view.keys.invalidations().length(), key.length() - 1);
    return new Invalidation(
        view.definition.parts().get(Keys.numberIn(name)),
        Keys.afterNumber(name),
        ByteBuffer.wrap(stored).getLong(),
        new String(stored, Long.BYTES, stored.length - Long.BYTES, ISO_8859_1));
  }

  public String key(View view) {
    return view.keys.invalidations()
        + Keys.number(part.number)
        + value
        + (cursor.isEmpty() ? NEW : RESUMED);
  }

  /** A key that follows both the resumed and the new invalidation of a key's value. */
  public static String pastBoth(String key) {
    return key.substring(0, key.length() - 1) + (char) (NEW + 1);
  }

  public void put(View view) {
    view.put(
        key(view),
        ByteBuffer.allocate(Long.BYTES + cursor.length())
            .putLong(since)
            .put(cursor.getBytes(ISO_8859_1))
            .array());
  }

  public String linkPrefix(View view) {
    return view.keys.links(part.parentIndex(), value);
  }

  /** The links of the parents that are left. */
  public Range parents(View view) {
    Range all = Range.of(linkPrefix(view));
    return cursor.isEmpty() ? all : all.after(all.from() + cursor);
  }
}
