package io.cdcsink.internal.json;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Where the members of an object or array lie in its bytes. Immutable. */
final class Members {
  static final Members NONE = new Members(new JsonScanner(new byte[] {'[', ']'}, 2), 0, 1);

  // Each member takes four ints: its name's start and end, and its value's start and end.
  private static final int STRIDE = 4;
  // An envelope's rows and source are always looked into, so they are found in the same pass.
  private static final int LEVELS_AT_ONCE = 2;
  private static final int ENVELOPE_FIELDS = 8;
  private static final int HASHES = 64;
  private static final int INNER_FIELDS = 20;

  private final int[] bounds;
  private final int count;
  private final @Nullable Members @Nullable [] inner;
  private final byte[] lastByHash; // one more than the index of the last name with each hash
  private final boolean escapedNames;
  private final int end;

  /** Checks the object or array that starts there, which is {@code depth} levels deep. */
  Members(JsonScanner scanner, int start, int depth) {
    boolean object = scanner.byteAt(start) == '{';
    char close = object ? '}' : ']';
    int[] bounds = new int[(depth == 1 ? ENVELOPE_FIELDS : INNER_FIELDS) * STRIDE];
    @Nullable Members[] inner = null;
    byte[] lastByHash = new byte[HASHES];
    int count = 0;
    boolean escapedNames = false;
    int at = scanner.afterSpace(start + 1);
    for (boolean more = scanner.byteAt(at) != close; more; count++) {
      int slot = count * STRIDE;
      if (slot == bounds.length) {
        bounds = Arrays.copyOf(bounds, slot * 2);
      }
      if (object) {
        int name = scanner.after('"', at);
        at = scanner.afterPlainText(name);
        if (scanner.byteAt(at) != '"') {
          escapedNames |= scanner.byteAt(at) == '\\'; // after other text, it is no ASCII name
          at = scanner.afterString(at) - 1;
        }
        bounds[slot] = name - 1;
        bounds[slot + 1] = at + 1;
        lastByHash[hash(at - name, scanner.byteAt(name), scanner.byteAt(at - 1))] =
            (byte) (count + 1);
        at = scanner.after(':', at + 1);
      }
      at = scanner.afterSpace(at);
      bounds[slot + 2] = at;
      if (scanner.byteAt(at) == '{' && depth < LEVELS_AT_ONCE && count < ENVELOPE_FIELDS) {
        var members = new Members(scanner, at, depth + 1);
        inner = inner == null ? new Members[ENVELOPE_FIELDS] : inner;
        inner[count] = members;
        at = members.end;
      } else {
        at = scanner.afterValue(at, depth);
      }
      bounds[slot + 3] = at;
      at = scanner.afterSpace(at);
      more = scanner.byteAt(at) == ',';
      at += more ? 1 : 0;
    }
    this.end = scanner.after(close, at);
    this.bounds = bounds;
    this.count = count;
    this.inner = inner;
    this.lastByHash = lastByHash;
    this.escapedNames = escapedNames;
  }

  private static int hash(int length, int first, int last) {
    return (length * 11 + first + last * 5) & (HASHES - 1);
  }

  /** The last member of this ASCII name, or -1. Not for {@link #hasEscapedNames escaped names}. */
  int indexOf(byte[] bytes, String name) {
    int index =
        name.isEmpty() || count > Byte.MAX_VALUE
            ? count - 1
            : lastByHash[hash(name.length(), name.charAt(0), name.charAt(name.length() - 1))] - 1;
    while (index >= 0 && !holds(bytes, nameStart(index) + 1, nameEnd(index) - 1, name)) {
      index--;
    }
    return index;
  }

  /** Whether the range is this text, in ASCII and with no escape. */
  static boolean holds(byte[] bytes, int from, int to, String ascii) {
    if (to - from != ascii.length()) {
      return false;
    }
    for (int i = from; i < to; i++) {
      if (bytes[i] != ascii.charAt(i - from) || bytes[i] == '\\') {
        return false;
      }
    }
    return true;
  }

  /** The position after the closing bracket. */
  int end() {
    return end;
  }

  int count() {
    return count;
  }

  boolean hasEscapedNames() {
    return escapedNames;
  }

  int nameStart(int index) {
    return bounds[index * STRIDE];
  }

  int nameEnd(int index) {
    return bounds[index * STRIDE + 1];
  }

  int valueStart(int index) {
    return bounds[index * STRIDE + 2];
  }

  int valueEnd(int index) {
    return bounds[index * STRIDE + 3];
  }

  /** That member's own members, if they were found on the way. */
  @Nullable Members inner(int index) {
    return inner == null || index >= inner.length ? null : inner[index];
  }
}
