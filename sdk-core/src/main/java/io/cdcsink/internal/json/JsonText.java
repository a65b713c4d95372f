package io.cdcsink.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.cdcsink.failure.BadChangeException;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.jspecify.annotations.Nullable;

/** Reads the text of JSON strings and numbers. */
public final class JsonText {
  private static final JsonFactory FACTORY = new JsonFactory();
  private static final int DIGITS_THAT_FIT_A_LONG = 18;

  private JsonText() {}

  /** The bytes as text, or null if they are not UTF-8. */
  public static @Nullable String utf8(byte[] bytes) {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      return null;
    }
  }

  static String quote(String text) {
    var out = new StringBuilder(text.length() + 2).append('"');
    JsonStringEncoder.getInstance().quoteAsString(text, out);
    return out.append('"').toString();
  }

  static String unescape(byte[] bytes, int from, int to) {
    try (JsonParser parser = FACTORY.createParser(bytes, from, to - from)) {
      parser.nextToken();
      return parser.getText();
    } catch (IOException e) {
      throw new BadChangeException("a string cannot be read", e.getMessage());
    }
  }

  static Number number(String text) {
    if (text.indexOf('.') >= 0 || text.indexOf('e') >= 0 || text.indexOf('E') >= 0) {
      try {
        return new BigDecimal(text);
      } catch (NumberFormatException e) {
        throw new BadChangeException("a number's exponent is out of range");
      }
    }
    if (text.length() <= DIGITS_THAT_FIT_A_LONG) {
      return Long.parseLong(text);
    }
    var big = new BigInteger(text);
    return big.bitLength() < Long.SIZE ? (Number) big.longValue() : big;
  }
}
