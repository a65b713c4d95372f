package io.cdcsink.internal.json;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Parses a run of like objects, such as a topic's records. What stands between their values is
 * nearly always the same, so it is compared with the last object's and not parsed, and the names
 * are made once. Values are checked in full. Not thread-safe.
 */
public final class JsonReader {
  // An envelope's rows and source are always looked into, so they are found in the same pass.
  private static final int ENVELOPE_FIELDS = 8;
  private static final int MAX_REMEMBERED_BYTES = 16 << 10;

  private final int depth;
  private final @Nullable JsonReader[] inner;
  private Names names = Names.NONE;

  /** The bytes written before each value, such as {@code ,"id":}, and after the last. */
  private byte[][] gaps = {{'{', '}'}};

  public JsonReader() {
    this(1);
  }

  private JsonReader(int depth) {
    this.depth = depth;
    inner = new JsonReader[depth == 1 ? ENVELOPE_FIELDS : 0];
  }

  /** Gives the same result as {@link JsonSlice#parse(byte[], int, int)}. */
  public JsonSlice parse(byte[] bytes, int from, int to) {
    var scanner = new JsonScanner(bytes, to);
    int start = scanner.afterSpace(from);
    if (scanner.byteAt(start) != '{') {
      return JsonSlice.parse(bytes, from, to);
    }
    Members members = object(scanner, start);
    scanner.expectEnd(members.end());
    return new JsonSlice(bytes, start, members.end(), members);
  }

  private Members object(JsonScanner scanner, int start) {
    Members members = withPreviousNames(scanner, start);
    return members != null ? members : learn(scanner, start);
  }

  private @Nullable Members withPreviousNames(JsonScanner scanner, int start) {
    int count = gaps.length - 1;
    int[] bounds = new int[2 * count];
    @Nullable JsonSlice[] found = null;
    int at = start;
    for (int i = 0; i < count; i++) {
      if (!scanner.holds(gaps[i], at)) {
        return null;
      }
      at = scanner.afterSpace(at + gaps[i].length);
      bounds[2 * i] = at;
      if (i < inner.length && scanner.byteAt(at) == '{') {
        Members members = inner(i).object(scanner, at);
        found = found != null ? found : new JsonSlice[inner.length];
        found[i] = scanner.slice(at, members);
        at = members.end();
      } else {
        at = scanner.afterValue(at, depth);
      }
      bounds[2 * i + 1] = at;
    }
    return scanner.holds(gaps[count], at)
        ? new Members(names, bounds, found, at + gaps[count].length)
        : null;
  }

  private JsonReader inner(int index) {
    JsonReader reader = inner[index];
    if (reader == null) {
      reader = new JsonReader(depth + 1);
      inner[index] = reader;
    }
    return reader;
  }

  private Members learn(JsonScanner scanner, int start) {
    Members members = Members.find(scanner, start, depth);
    List<byte[]> between = new ArrayList<>();
    int bytes = 0;
    for (int i = 0; i <= members.count(); i++) {
      int from = i == 0 ? start : members.valueEnd(i - 1);
      int to = i < members.count() ? members.valueStart(i) : members.end();
      bytes += to - from;
      if (bytes > MAX_REMEMBERED_BYTES) {
        return members;
      }
      between.add(scanner.copy(from, to));
    }
    names = members.names();
    gaps = between.toArray(byte[][]::new);
    return requireNonNull(withPreviousNames(scanner, start));
  }
}
