package io.cdcsink.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.failure.BadChangeException;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.Checksum;
import org.jspecify.annotations.Nullable;

/**
 * A valid JSON value that is still a range of bytes. An object or array finds its own members on
 * first use, and nothing below them. Safe to share between threads.
 */
public final class JsonSlice {
  public static final JsonSlice NULL = parse("null");
  public static final JsonSlice EMPTY = parse("{}");

  // Each member takes four ints: its name's start and end, and its value's start and end.
  private static final int STRIDE = 4;

  private final byte[] bytes;
  private final int start;
  private final int end;
  private volatile @Nullable Members members;

  private static final class Members {
    int[] bounds = new int[12 * STRIDE];
    int count;
    boolean escapedNames;
  }

  private JsonSlice(byte[] bytes, int start, int end) {
    this.bytes = bytes;
    this.start = start;
    this.end = end;
  }

  public static JsonSlice parse(byte[] bytes) {
    return parse(bytes, 0, bytes.length);
  }

  public static JsonSlice parse(String json) {
    return parse(json.getBytes(UTF_8));
  }

  /**
   * Checks that the range holds one JSON value.
   *
   * @throws BadChangeException if it does not
   */
  public static JsonSlice parse(byte[] bytes, int from, int to) {
    var scanner = new JsonScanner(bytes, from, to);
    boolean object = scanner.peek() == '{';
    int start = scanner.position();
    Members members = object ? scanMembers(scanner, '{', '}') : null;
    if (!object) {
      scanner.skipValue(0);
    }
    var slice = new JsonSlice(bytes, start, scanner.position());
    slice.members = members;
    scanner.expectEnd();
    return slice;
  }

  /** An object of these members, in their order. */
  public static JsonSlice object(Map<String, JsonSlice> members) {
    var out = new ByteArrayOutputStream();
    out.write('{');
    members.forEach(
        (name, value) -> {
          out.writeBytes(
              ((out.size() > 1 ? "," : "") + JsonText.quote(name) + ":").getBytes(UTF_8));
          out.write(value.bytes, value.start, value.length());
        });
    out.write('}');
    return new JsonSlice(out.toByteArray(), 0, out.size());
  }

  public static JsonSlice ofText(String text) {
    return parse(JsonText.quote(text));
  }

  private static Members scanMembers(JsonScanner scanner, char open, char close) {
    var found = new Members();
    scanner.expect(open);
    if (scanner.take(close)) {
      return found;
    }
    do {
      int slot = found.count++ * STRIDE;
      if (slot == found.bounds.length) {
        found.bounds = Arrays.copyOf(found.bounds, slot * 2);
      }
      if (open == '{') {
        scanner.peek();
        found.bounds[slot] = scanner.position();
        found.escapedNames |= scanner.skipString();
        found.bounds[slot + 1] = scanner.position();
        scanner.expect(':');
      }
      scanner.peek();
      found.bounds[slot + 2] = scanner.position();
      scanner.skipValue(1);
      found.bounds[slot + 3] = scanner.position();
    } while (scanner.take(','));
    scanner.expect(close);
    return found;
  }

  private Members members() {
    Members found = members;
    if (found == null) {
      var scanner = new JsonScanner(bytes, start, end);
      found =
          isObject()
              ? scanMembers(scanner, '{', '}')
              : isArray() ? scanMembers(scanner, '[', ']') : new Members();
      members = found;
    }
    return found;
  }

  public boolean isObject() {
    return bytes[start] == '{';
  }

  public boolean isArray() {
    return bytes[start] == '[';
  }

  public boolean isString() {
    return bytes[start] == '"';
  }

  public boolean isNull() {
    return bytes[start] == 'n';
  }

  /** Where this value starts in the bytes that were parsed. */
  public int start() {
    return start;
  }

  public int end() {
    return end;
  }

  public int length() {
    return end - start;
  }

  /** The number of members of an object or array; 0 for anything else. */
  public int size() {
    return members().count;
  }

  public String name(int index) {
    int[] bounds = members().bounds;
    return string(bounds[index * STRIDE], bounds[index * STRIDE + 1]);
  }

  public JsonSlice value(int index) {
    int[] bounds = members().bounds;
    return new JsonSlice(bytes, bounds[index * STRIDE + 2], bounds[index * STRIDE + 3]);
  }

  public List<JsonSlice> values() {
    return IntStream.range(0, size()).mapToObj(this::value).toList();
  }

  /** A new map of this object's members, in their order; empty for anything else. */
  public Map<String, JsonSlice> byName() {
    Map<String, JsonSlice> map = new LinkedHashMap<>();
    for (int i = 0; isObject() && i < size(); i++) {
      map.put(name(i), value(i));
    }
    return map;
  }

  /** Whether this object has the member, even as null. The name must be ASCII. */
  public boolean has(String name) {
    return indexOf(name) >= 0;
  }

  /** The member of that ASCII name, or null if it is absent or null. */
  public @Nullable JsonSlice get(String name) {
    int index = indexOf(name);
    JsonSlice value = index < 0 ? null : value(index);
    return value == null || value.isNull() ? null : value;
  }

  /** The {@link #text()} of a member, or null if it is absent or null. */
  public @Nullable String text(String name) {
    JsonSlice value = get(name);
    return value == null ? null : value.text();
  }

  /** A string's contents, or any other value's JSON text. */
  public String text() {
    return isString() ? string(start, end) : new String(bytes, start, end - start, UTF_8);
  }

  private int indexOf(String name) {
    if (!isObject()) {
      return -1;
    }
    Members found = members();
    // From the end, since the last of two equal names wins.
    for (int index = found.count - 1; index >= 0; index--) {
      int from = found.bounds[index * STRIDE] + 1;
      int to = found.bounds[index * STRIDE + 1] - 1;
      if (found.escapedNames ? name(index).equals(name) : holds(from, to, name)) {
        return index;
      }
    }
    return -1;
  }

  private boolean holds(int from, int to, String ascii) {
    if (to - from != ascii.length()) {
      return false;
    }
    for (int i = from; i < to; i++) {
      if (bytes[i] != ascii.charAt(i - from)) {
        return false;
      }
    }
    return true;
  }

  private String string(int from, int to) {
    var raw = new String(bytes, from + 1, to - from - 2, UTF_8);
    return raw.indexOf('\\') < 0 ? raw : JsonText.unescape(bytes, from, to);
  }

  /** As a Map, List, String, Long, BigInteger, BigDecimal, Boolean or null. No digit is lost. */
  public @Nullable Object toJava() {
    return switch (bytes[start]) {
      case '{' -> toMap();
      case '[' -> values().stream().map(JsonSlice::toJava).toList();
      case '"' -> text();
      case 't' -> true;
      case 'f' -> false;
      case 'n' -> null;
      default -> JsonText.number(text());
    };
  }

  public Map<String, @Nullable Object> toMap() {
    Map<String, @Nullable Object> map = new LinkedHashMap<>();
    for (int i = 0; i < size(); i++) {
      map.put(name(i), value(i).toJava());
    }
    return Collections.unmodifiableMap(map);
  }

  /** A copy of this value's bytes, on one line. */
  public byte[] toBytes() {
    byte[] copy = Arrays.copyOfRange(bytes, start, end);
    for (int i = 0; i < copy.length; i++) {
      // In valid JSON a raw line break can only be white space.
      if (copy[i] == '\n' || copy[i] == '\r') {
        copy[i] = ' ';
      }
    }
    return copy;
  }

  public void addTo(Checksum checksum) {
    checksum.update(bytes, start, length());
  }

  /** A string's first byte as it is written. */
  public int firstCharacter() {
    return bytes[start + 1];
  }

  /** Copies a member's name as it is written, with its quotes. */
  public void writeName(int index, ByteArrayOutputStream out) {
    int[] bounds = members().bounds;
    out.write(bytes, bounds[index * STRIDE], bounds[index * STRIDE + 1] - bounds[index * STRIDE]);
  }
}
