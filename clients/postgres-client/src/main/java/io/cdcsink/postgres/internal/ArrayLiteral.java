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
  private static final byte[] NULL = "NULL".getBytes(UTF_8);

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
    if (item == null) {
      addElement(NULL, 0, NULL.length);
    } else if (!addIfPlain(item)) {
      byte[] element = Sql.element(item).getBytes(UTF_8);
      addElement(element, 0, element.length);
    }
  }

  public void add(long item) {
    add(Long.toString(item));
  }

  /** Most text is ASCII with nothing to escape, and needs no copy in between. */
  private boolean addIfPlain(String item) {
    int at = beginElement(item.length() + 2);
    text[at++] = '"';
    for (int i = 0; i < item.length(); i++) {
      char c = item.charAt(i);
      if (c > '~' || c == '"' || c == '\\') {
        return false;
      }
      text[at++] = (byte) c;
    }
    text[at] = '"';
    length = at + 1;
    return true;
  }

  /** Copies an item that is already quoted and escaped. */
  public void addElement(byte[] bytes, int start, int end) {
    int at = beginElement(end - start);
    System.arraycopy(bytes, start, text, at, end - start);
    length = at + end - start;
  }

  /** Makes room for an element and the closing brace, and gives the element's place. */
  private int beginElement(int size) {
    int needed = length + size + 2;
    if (needed > text.length) {
      int guess =
          length == 0 ? items * Math.min(needed + needed / 2, MAX_ITEM_GUESS) : 2 * text.length;
      text = Arrays.copyOf(text, Math.max(needed, guess));
    }
    text[length] = (byte) (length == 0 ? '{' : ',');
    return length + 1;
  }

  public String toText() {
    text[length] = '}';
    return length == 0 ? "{}" : new String(text, 0, length + 1, UTF_8);
  }

  public Parameter toParameter() {
    return Parameters.in(type, toText());
  }
}
