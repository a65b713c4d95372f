package io.cdcsink.documents.internal.state;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.documents.internal.definition.Part;
import io.cdcsink.documents.internal.store.Range;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/**
 * The keys of the state's entries. Those that depend on the definition begin with its generation,
 * so that a changed definition starts with none of them.
 */
public record Keys(int generation) {
  static final String FACTS = "F";
  public static final String CHECKPOINT = "C";
  public static final Range MARKS = Range.of("M");
  public static final Range ROWS = Range.of("R");

  private static final int LONGEST_TOKEN = 200;
  private static final int NUMBER_LENGTH = 2;

  /** Text as part of a key. No token begins with another, and whole numbers keep their order. */
  public static String token(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return bytes.length <= LONGEST_TOKEN
        ? (char) bytes.length + new String(bytes, ISO_8859_1)
        : (char) (LONGEST_TOKEN + 1) + digest(bytes);
  }

  static String digest(byte[] bytes) {
    try {
      return new String(MessageDigest.getInstance("SHA-256").digest(bytes), ISO_8859_1);
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("Every JVM has SHA-256", e);
    }
  }

  /** A number below 65,536 as part of a key. */
  public static String number(int number) {
    return String.valueOf(new char[] {(char) (number >> 8), (char) (number & 0xFF)});
  }

  /** Reads the number that a text begins with. */
  public static int numberIn(String text) {
    return text.charAt(0) << 8 | text.charAt(1);
  }

  public static String afterNumber(String text) {
    return text.substring(NUMBER_LENGTH);
  }

  public static byte[] bytes(long number) {
    return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
  }

  public static String mark(String name) {
    return MARKS.from() + token(name);
  }

  static String schema(long id) {
    return "T" + new String(bytes(id), ISO_8859_1);
  }

  /** The guard of a table's last truncate. */
  public static String floor(int table) {
    return "Z" + number(table);
  }

  /** Followed by the token of a key's id. */
  public static String rows(int table) {
    return ROWS.from() + number(table);
  }

  /** The entries of earlier definitions. */
  public Range outdated() {
    return new Range("G", "G" + number(generation));
  }

  private String own(char kind) {
    return "G" + (char) (generation >> 8) + (char) (generation & 0xFF) + kind;
  }

  /** Followed by the id's token of each row that has this join value. */
  public String links(Part.Index index, String value) {
    return own('L') + number(index.number()) + value;
  }

  /** Followed by a part's number and a join value whose rows have changed there. */
  public String invalidations() {
    return own('I');
  }

  /** Followed by a {@link #root}, whose document waits to be rendered. */
  public String dirty() {
    return own('D');
  }

  /** Followed by a {@link #root}. It holds the offset at which the document was last rendered. */
  public String rendered() {
    return own('V');
  }

  /** Names one document. */
  public static String root(Part root, String id) {
    return number(root.number) + id;
  }

  /** The pages that are not acknowledged yet. */
  public Range sent() {
    return Range.of(own('S'));
  }

  /** Lists the roots of the page that ends at this offset. */
  public String sent(long end) {
    return own('S') + new String(bytes(end), ISO_8859_1);
  }
}
