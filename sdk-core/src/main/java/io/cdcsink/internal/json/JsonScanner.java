package io.cdcsink.internal.json;

import io.cdcsink.failure.BadChangeException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;

/**
 * Finds where JSON values end, checking them strictly and building nothing. Checked slices can go
 * to a destination as they are, which is what makes decoding lazy. Each method takes a position and
 * returns the position after the text that it skipped, which keeps the position in a register.
 *
 * <p>Jackson's parser can give the same offsets, but its walk over a Debezium record's tokens takes
 * as long as all our decoding of the record.
 */
final class JsonScanner {
  private static final int MAX_DEPTH = 200;
  private static final int MAX_NUMBER_LENGTH = 1000;
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ONES = 0x0101010101010101L;
  private static final long TOP_BITS = 0x8080808080808080L;

  private final byte[] bytes;
  private final int end;

  JsonScanner(byte[] bytes, int end) {
    this.bytes = bytes;
    this.end = end;
  }

  /** For valid JSON, in which only white space can be a control character. */
  static boolean hasLineBreak(byte[] bytes, int from, int to) {
    int at = from;
    for (; at <= to - Long.BYTES; at += Long.BYTES) {
      long word = (long) WORDS.get(bytes, at);
      if (((word - ' ' * ONES) & ~word & TOP_BITS) != 0) {
        break;
      }
    }
    while (at < to && bytes[at] != '\n' && bytes[at] != '\r') {
      at++;
    }
    return at < to;
  }

  /** The byte there, or -1 at the end. */
  int byteAt(int at) {
    return at < end ? bytes[at] & 0xff : -1;
  }

  boolean holds(byte[] expected, int at) {
    return expected.length <= end - at
        && Arrays.equals(bytes, at, at + expected.length, expected, 0, expected.length);
  }

  JsonSlice slice(int start, Members members) {
    return new JsonSlice(bytes, start, members.end(), members);
  }

  byte[] copy(int from, int to) {
    return Arrays.copyOfRange(bytes, from, to);
  }

  /** The contents of a string that has been passed. */
  String text(int from, int to) {
    return JsonText.string(bytes, from, to);
  }

  int afterSpace(int at) {
    while (at < end && bytes[at] <= ' ' && isSpace(bytes[at])) {
      at++;
    }
    return at;
  }

  private static boolean isSpace(byte b) {
    return b == ' ' || b == '\n' || b == '\r' || b == '\t';
  }

  /** Passes white space too, before the character. */
  int after(char expected, int at) {
    return at < end && bytes[at] == expected ? at + 1 : afterSpaceAnd(expected, at);
  }

  private int afterSpaceAnd(char expected, int from) {
    int at = afterSpace(from);
    if (byteAt(at) != expected) {
      throw malformed("expected '" + expected + "'", at);
    }
    return at + 1;
  }

  void expectEnd(int at) {
    if (afterSpace(at) < end) {
      throw malformed("more text follows the value", afterSpace(at));
    }
  }

  int afterValue(int at, int depth) {
    return switch (byteAt(at)) {
      case '"' -> afterString(at + 1);
      case '{' -> afterContainer('}', at + 1, depth + 1);
      case '[' -> afterContainer(']', at + 1, depth + 1);
      case 't' -> afterWord("true", at);
      case 'f' -> afterWord("false", at);
      case 'n' -> afterWord("null", at);
      default -> afterNumber(at);
    };
  }

  private int afterContainer(char close, int from, int depth) {
    if (depth > MAX_DEPTH) {
      throw new BadChangeException("the JSON is nested more than " + MAX_DEPTH + " levels deep");
    }
    int at = afterSpace(from);
    for (boolean more = byteAt(at) != close; more; ) {
      if (close == '}') {
        at = after(':', afterString(after('"', at)));
      }
      at = afterSpace(afterValue(afterSpace(at), depth));
      more = byteAt(at) == ',';
      at += more ? 1 : 0;
    }
    return after(close, at);
  }

  /** From after the opening quote. */
  int afterString(int from) {
    int at = afterPlainText(from);
    return byteAt(at) == '"' ? at + 1 : afterOtherText(at);
  }

  /** Up to a quote, a backslash or what is not printable ASCII, eight bytes at a time. */
  private int afterPlainText(int from) {
    int at = from;
    for (; at <= end - Long.BYTES; at += Long.BYTES) {
      long word = (long) WORDS.get(bytes, at);
      // A subtraction sets a byte's top bit when it borrows: for a match, or for less than a space.
      long quotes = (word ^ ('"' * ONES)) - ONES;
      long backslashes = (word ^ ('\\' * ONES)) - ONES;
      long special = (quotes | backslashes | (word - ' ' * ONES) | word) & TOP_BITS;
      if (special != 0) {
        return at + (Long.numberOfTrailingZeros(special) >>> 3);
      }
    }
    while (at < end && bytes[at] >= ' ' && bytes[at] != '"' && bytes[at] != '\\') {
      at++;
    }
    return at;
  }

  private int afterOtherText(int from) {
    int at = from;
    for (int b = byteAt(at); b != '"'; b = byteAt(at)) {
      if (b < ' ') {
        throw malformed("a control character in a string is not escaped", at);
      }
      at = afterPlainText(b == '\\' ? afterEscape(at + 1) : afterMultiByteCharacter(at));
    }
    return at + 1;
  }

  private int afterEscape(int at) {
    int kind = byteAt(at);
    int digits = kind == 'u' ? 4 : 0;
    if ("\"\\/bfnrtu".indexOf(kind) < 0) {
      throw malformed("an escape is not valid", at);
    }
    for (int i = at + 1; i <= at + digits; i++) {
      if (!HexFormat.isHexDigit(byteAt(i))) {
        throw malformed("an escape is not valid", i);
      }
    }
    return at + digits + 1;
  }

  private int afterMultiByteCharacter(int from) {
    int lead = byteAt(from);
    int to = from + (lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2);
    // The second byte's range rules out overlong forms, surrogates and values past U+10FFFF.
    int low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    int high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    for (int at = from + 1; at < to; at++, low = 0x80, high = 0xbf) {
      if (lead < 0xc2 || lead > 0xf4 || byteAt(at) < low || byteAt(at) > high) {
        throw malformed("the text is not UTF-8", at);
      }
    }
    return to;
  }

  private int afterWord(String word, int at) {
    for (int i = 1; i < word.length(); i++) {
      if (byteAt(at + i) != word.charAt(i)) {
        throw malformed("expected a value", at + i);
      }
    }
    return at + word.length();
  }

  private int afterNumber(int from) {
    int first = byteAt(from) == '-' ? from + 1 : from;
    int at = byteAt(first) == '0' ? first + 1 : afterDigits(first);
    int digits = at - first;
    if (byteAt(at) == '.') {
      first = at + 1;
      at = afterDigits(first);
      digits += at - first;
    }
    if (byteAt(at) == 'e' || byteAt(at) == 'E') {
      first = byteAt(at + 1) == '+' || byteAt(at + 1) == '-' ? at + 2 : at + 1;
      at = afterDigits(first);
      digits += at - first;
    }
    if (digits > MAX_NUMBER_LENGTH) {
      throw new BadChangeException("a number has more than " + MAX_NUMBER_LENGTH + " digits");
    }
    return at;
  }

  private int afterDigits(int from) {
    int at = afterAnyDigits(from);
    if (at == from) {
      throw malformed("expected a value", at);
    }
    return at;
  }

  private int afterAnyDigits(int from) {
    int at = from;
    for (; at <= end - Long.BYTES; at += Long.BYTES) {
      long word = (long) WORDS.get(bytes, at);
      long others = ((word - '0' * ONES) | (word + (0x7f - '9') * ONES)) & TOP_BITS;
      if (others != 0) {
        return at + (Long.numberOfTrailingZeros(others) >>> 3);
      }
    }
    while (at < end && bytes[at] >= '0' && bytes[at] <= '9') {
      at++;
    }
    return at;
  }

  private BadChangeException malformed(String problem, int at) {
    String where = at >= end ? "it ends too early" : problem + " at byte " + (at + 1);
    return new BadChangeException("not valid JSON: " + where);
  }
}
