package io.cdcsink.internal.json;

import io.cdcsink.failure.BadChangeException;
import java.util.HexFormat;

/**
 * Finds where JSON values end, checking them strictly and building nothing. Checked slices can go
 * to a destination as they are, which is what makes decoding lazy.
 */
final class JsonScanner {
  static final int MAX_DEPTH = 200;
  static final int MAX_NUMBER_LENGTH = 1000;

  private final byte[] bytes;
  private final int end;
  private int at;

  JsonScanner(byte[] bytes, int start, int end) {
    this.bytes = bytes;
    this.at = start;
    this.end = end;
  }

  int position() {
    return at;
  }

  /** Moves past white space and returns the byte there, or -1 at the end. */
  int peek() {
    for (; at < end; at++) {
      byte b = bytes[at];
      if (b > ' ' || (b != ' ' && b != '\n' && b != '\r' && b != '\t')) {
        return b & 0xff;
      }
    }
    return -1;
  }

  boolean take(char expected) {
    if (peek() != expected) {
      return false;
    }
    at++;
    return true;
  }

  void expect(char expected) {
    if (!take(expected)) {
      throw malformed("expected '" + expected + "'");
    }
  }

  void expectEnd() {
    if (peek() != -1) {
      throw malformed("more text follows the value");
    }
  }

  void skipValue(int depth) {
    switch (peek()) {
      case '"' -> skipString();
      case '{' -> skipContainer('}', depth + 1);
      case '[' -> skipContainer(']', depth + 1);
      case 't' -> skipWord("true");
      case 'f' -> skipWord("false");
      case 'n' -> skipWord("null");
      default -> skipNumber();
    }
  }

  private void skipContainer(char close, int depth) {
    if (depth > MAX_DEPTH) {
      throw new BadChangeException("the JSON is nested more than " + MAX_DEPTH + " levels deep");
    }
    at++;
    if (take(close)) {
      return;
    }
    do {
      if (close == '}') {
        skipString();
        expect(':');
      }
      skipValue(depth);
    } while (take(','));
    expect(close);
  }

  /** Returns whether the string holds an escape. */
  boolean skipString() {
    expect('"');
    boolean escaped = false;
    while (true) {
      int i = at;
      byte b = 0;
      while (i < end && (b = bytes[i]) >= ' ' && b != '"' && b != '\\') {
        i++;
      }
      at = i;
      if (i == end) {
        throw malformed("a string is not closed");
      } else if (b == '"') {
        at++;
        return escaped;
      } else if (b == '\\') {
        escaped = true;
        skipEscape();
      } else if (b < 0) {
        skipMultiByteCharacter();
      } else {
        throw malformed("a control character in a string is not escaped");
      }
    }
  }

  private void skipEscape() {
    at++;
    int kind = next();
    for (int digits = kind == 'u' ? 4 : 0; digits > 0; digits--) {
      if (!HexFormat.isHexDigit(next())) {
        throw malformed("an escape is not valid");
      }
    }
    if ("\"\\/bfnrtu".indexOf(kind) < 0) {
      throw malformed("an escape is not valid");
    }
  }

  private void skipMultiByteCharacter() {
    int lead = next();
    int more = lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : 1;
    // The second byte's range rules out overlong forms, surrogates and values past U+10FFFF.
    int low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    int high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    for (; more > 0; more--, low = 0x80, high = 0xbf) {
      int b = next();
      if (lead < 0xc2 || lead > 0xf4 || b < low || b > high) {
        throw malformed("the text is not UTF-8");
      }
    }
  }

  private void skipWord(String word) {
    for (int i = 0; i < word.length(); i++) {
      if (!takeByte(word.charAt(i))) {
        throw malformed("expected a value");
      }
    }
  }

  private void skipNumber() {
    takeByte('-');
    int digits = takeByte('0') ? 1 : skipDigits();
    if (takeByte('.')) {
      digits += skipDigits();
    }
    if (takeByte('e') || takeByte('E')) {
      if (!takeByte('+')) {
        takeByte('-');
      }
      digits += skipDigits();
    }
    if (digits > MAX_NUMBER_LENGTH) {
      throw new BadChangeException("a number has more than " + MAX_NUMBER_LENGTH + " digits");
    }
  }

  private int skipDigits() {
    int i = at;
    while (i < end && bytes[i] >= '0' && bytes[i] <= '9') {
      i++;
    }
    if (i == at) {
      throw malformed("expected a value");
    }
    int count = i - at;
    at = i;
    return count;
  }

  private boolean takeByte(char expected) {
    if (at == end || bytes[at] != expected) {
      return false;
    }
    at++;
    return true;
  }

  private int next() {
    return at < end ? bytes[at++] & 0xff : -1;
  }

  private BadChangeException malformed(String problem) {
    String where = at >= end ? "it ends too early" : problem + " at byte " + (at + 1);
    return new BadChangeException("not valid JSON: " + where);
  }
}
