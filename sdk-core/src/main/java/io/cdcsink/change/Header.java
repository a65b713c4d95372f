package io.cdcsink.change;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One header of a record. The bytes are shared, not copied: do not change them. */
public final class Header {
  private final String name;
  private final byte @Nullable [] value;

  /** A header of bytes. */
  public Header(String name, byte @Nullable [] value) {
    this.name = name;
    this.value = value;
  }

  /** A header of text, in UTF-8. */
  public static Header of(String name, String value) {
    return new Header(name, value.getBytes(UTF_8));
  }

  /** The text of the last header with this name, or null. */
  public static @Nullable String find(List<Header> headers, String name) {
    for (int i = headers.size() - 1; i >= 0; i--) {
      Header header = headers.get(i);
      if (header.name.equals(name)) {
        return header.value == null ? null : new String(header.value, UTF_8);
      }
    }
    return null;
  }

  /** Several headers of one record can share it. */
  public String name() {
    return name;
  }

  /** Null if the header has no value. */
  public byte @Nullable [] value() {
    return value;
  }
}
