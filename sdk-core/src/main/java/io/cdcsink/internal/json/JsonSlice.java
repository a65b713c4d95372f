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
 * A valid JSON value that is still a range of bytes. Parsing finds an object's members; anything
 * deeper finds its own on first use. Safe to share between threads.
 */
public final class JsonSlice {
  public static final JsonSlice NULL = parse("null");
  public static final JsonSlice EMPTY = parse("{}");

  private final byte[] bytes;
  private final int start;
  private final int end;
  private @Nullable Members members; // immutable, so a race only finds them twice

  JsonSlice(byte[] bytes, int start, int end, @Nullable Members members) {
    this.bytes = bytes;
    this.start = start;
    this.end = end;
    this.members = members;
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
    var scanner = new JsonScanner(bytes, to);
    int start = scanner.afterSpace(from);
    Members members = scanner.byteAt(start) == '{' ? Members.find(scanner, start, 1) : null;
    int end = members != null ? members.end() : scanner.afterValue(start, 0);
    scanner.expectEnd(end);
    return new JsonSlice(bytes, start, end, members);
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
    return new JsonSlice(out.toByteArray(), 0, out.size(), null);
  }

  public static JsonSlice ofText(String text) {
    return parse(JsonText.quote(text));
  }

  private Members members() {
    Members found = members;
    return found != null ? found : findMembers();
  }

  private Members findMembers() {
    Members found =
        isObject() || isArray()
            ? Members.find(new JsonScanner(bytes, end), start, 1)
            : Members.NONE;
    members = found;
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

  /** The same value, holding on to nothing that parsing found. */
  public JsonSlice unparsed() {
    return new JsonSlice(bytes, start, end, null);
  }

  /** Where this value starts in the bytes that were parsed. */
  public int start() {
    return start;
  }

  public int end() {
    return end;
  }

  /** The size of the whole array that this value keeps alive. */
  public int retainedBytes() {
    return bytes.length;
  }

  public int length() {
    return end - start;
  }

  /** The number of members of an object or array; 0 for anything else. */
  public int size() {
    return members().count();
  }

  /** An object's names. Objects that a {@link JsonReader} found alike share one instance. */
  public Names names() {
    return members().names();
  }

  /** The array that this value is a range of. The caller must not change it. */
  public byte[] bytes() {
    return bytes;
  }

  public int valueStart(int index) {
    return members().valueStart(index);
  }

  public int valueEnd(int index) {
    return members().valueEnd(index);
  }

  public String name(int index) {
    return members().names().get(index);
  }

  public JsonSlice value(int index) {
    Members found = members();
    JsonSlice parsed = found.inner(index);
    return parsed != null
        ? parsed
        : new JsonSlice(bytes, found.valueStart(index), found.valueEnd(index), null);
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

  /** Whether this object has the member, even as null. */
  public boolean has(String name) {
    return indexOf(name) >= 0;
  }

  /** The first byte of a member's value, which tells its kind; 'n' if it is null or absent. */
  public int kindOf(String name) {
    int index = indexOf(name);
    return index < 0 ? 'n' : kindOf(index);
  }

  public int kindOf(int index) {
    return bytes[valueStart(index)];
  }

  /** The member of that name, or null if it is absent or null. */
  public @Nullable JsonSlice get(String name) {
    int index = indexOf(name);
    return index < 0 || kindOf(index) == 'n' ? null : value(index);
  }

  /** The {@link #text()} of a member, or null if it is absent or null. */
  public @Nullable String text(String name) {
    JsonSlice value = get(name);
    return value == null ? null : value.text();
  }

  /** A string's contents, or any other value's JSON text. */
  public String text() {
    return isString()
        ? JsonText.string(bytes, start + 1, end - 1)
        : new String(bytes, start, end - start, UTF_8);
  }

  private int indexOf(String name) {
    return members().names().find(name);
  }

  /**
   * A quick look that makes no text: whether a member is written as just this ASCII string. An
   * absent member is the empty one. It is false for any other spelling of the same text.
   */
  public boolean spells(String name, String ascii) {
    int index = indexOf(name);
    if (index < 0) {
      return ascii.isEmpty();
    }
    int from = members().valueStart(index);
    boolean same = bytes[from] == '"' && members().valueEnd(index) - from == ascii.length() + 2;
    for (int i = 0; same && i < ascii.length(); i++) {
      same = bytes[from + 1 + i] == ascii.charAt(i) && ascii.charAt(i) != '\\';
    }
    return same;
  }

  /** The value of up to 18 bare digits, without making text of them; -1 for anything else. */
  public long smallNumber() {
    return JsonText.digits(bytes, start, end);
  }

  /** The same for a member, without making a slice of it. */
  public long smallNumber(int index) {
    return JsonText.digits(bytes, valueStart(index), valueEnd(index));
  }

  /** The same for a member that may be absent. */
  public long smallNumber(String name) {
    int index = indexOf(name);
    return index < 0 ? -1 : smallNumber(index);
  }

  /**
   * The same for what is written between this value's first characters and the next {@code stop}.
   */
  public long smallNumberAfter(String opening, char stop) {
    int to = start;
    for (int i = 0; i < opening.length(); i++) {
      if (to == end || bytes[to++] != opening.charAt(i)) {
        return -1;
      }
    }
    while (to < end && bytes[to] != stop) {
      to++;
    }
    return JsonText.digits(bytes, start + opening.length(), to);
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
      default -> JsonText.number(bytes, start, end);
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

  /** This value if it has no line break, else a copy with spaces in their place. */
  public JsonSlice onOneLine() {
    return JsonScanner.hasLineBreak(bytes, start, end)
        ? new JsonSlice(toBytes(), 0, length(), null)
        : this;
  }

  /** Whether the other has the same bytes. */
  public boolean isWrittenLike(@Nullable JsonSlice other) {
    return other != null && Arrays.equals(bytes, start, end, other.bytes, other.start, other.end);
  }

  public void addTo(Checksum checksum) {
    checksum.update(bytes, start, length());
  }

  /** A string's first byte as it is written. */
  public int firstCharacter() {
    return bytes[start + 1];
  }
}
