package io.cdcsink.internal.json;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where the members of an object or array lie in its bytes. Immutable. */
final class Members {
  static final Members NONE = new Members(Names.NONE, new int[0], null, 0);

  private final Names names;
  private final int[] bounds; // each value's start and end
  private final @Nullable JsonSlice @Nullable [] inner;
  private final int end;

  Members(Names names, int[] bounds, @Nullable JsonSlice @Nullable [] inner, int end) {
    this.names = names;
    this.bounds = bounds;
    this.inner = inner;
    this.end = end;
  }

  /** Checks the object or array that starts there, which is {@code depth} levels deep. */
  static Members find(JsonScanner scanner, int start, int depth) {
    boolean object = scanner.byteAt(start) == '{';
    char close = object ? '}' : ']';
    List<String> names = new ArrayList<>();
    int[] bounds = new int[16];
    int used = 0;
    int at = scanner.afterSpace(start + 1);
    for (boolean more = scanner.byteAt(at) != close; more; ) {
      if (object) {
        int name = scanner.after('"', at);
        at = scanner.afterString(name);
        names.add(scanner.text(name, at - 1));
        at = scanner.after(':', at);
      }
      bounds = used < bounds.length ? bounds : Arrays.copyOf(bounds, used * 2);
      at = scanner.afterSpace(at);
      bounds[used++] = at;
      at = scanner.afterValue(at, depth);
      bounds[used++] = at;
      at = scanner.afterSpace(at);
      more = scanner.byteAt(at) == ',';
      at += more ? 1 : 0;
    }
    int end = scanner.after(close, at);
    return new Members(new Names(names), Arrays.copyOf(bounds, used), null, end);
  }

  /** None for an array. */
  Names names() {
    return names;
  }

  /** The position after the closing bracket. */
  int end() {
    return end;
  }

  int count() {
    return bounds.length / 2;
  }

  int valueStart(int index) {
    return bounds[2 * index];
  }

  int valueEnd(int index) {
    return bounds[2 * index + 1];
  }

  /** That member's value, if its own members were found on the way. */
  @Nullable JsonSlice inner(int index) {
    return inner == null || index >= inner.length ? null : inner[index];
  }
}
