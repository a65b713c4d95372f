package io.cdcsink.postgres.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.r2dbc.postgresql.codec.PostgresqlObjectId;
import io.r2dbc.spi.Parameter;
import io.r2dbc.spi.Parameters;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * An array parameter, written out as its items come. The driver would make several strings of each
 * item, on the thread that serves its connections, and would send a byte array in hexadecimal.
 */
public final class ArrayLiteral {
  private static final int MAX_ITEM_GUESS = 128;

  private final PostgresqlObjectId type;
  private final int items;
  private byte[] text = new byte[1];
  private int length;

  /** {@code items} is how many are expected, to size the buffer by. */
  public ArrayLiteral(PostgresqlObjectId type, int items) {
    this.items = items;
    this.type = type;
  }

  public void add(@Nullable String item) {
    addElement(Sql.element(item));
  }

  public void add(long item) {
    addElement(Long.toString(item));
  }

  private void addElement(String element) {
    byte[] bytes = element.getBytes(UTF_8);
    addElement(bytes, 0, bytes.length);
  }

  /** Copies an item that is already quoted and escaped. */
  public void addElement(byte[] bytes, int start, int end) {
    int needed = length + end - start + 2;
    if (needed > text.length) {
      int guess =
          length == 0 ? items * Math.min(needed + needed / 2, MAX_ITEM_GUESS) : 2 * text.length;
      text = Arrays.copyOf(text, Math.max(needed, guess));
    }
    text[length] = (byte) (length == 0 ? '{' : ',');
    System.arraycopy(bytes, start, text, length + 1, end - start);
    length = needed - 1;
  }

  public String toText() {
    text[length] = '}';
    return length == 0 ? "{}" : new String(text, 0, length + 1, UTF_8);
  }

  public Parameter toParameter() {
    return Parameters.in(type, toText());
  }
}
