package io.cdcsink.documents.internal.store;

/** The keys from one up to just before another. */
public record Range(String from, String to) {
  /** The keys that begin with the prefix, which must have a character below 255. */
  public static Range of(String prefix) {
    int last = prefix.length() - 1;
    while (prefix.charAt(last) == 0xFF) {
      last--;
    }
    return new Range(prefix, prefix.substring(0, last) + (char) (prefix.charAt(last) + 1));
  }

  /** The part of this range that follows a key. */
  public Range after(String key) {
    return key.compareTo(from) < 0 ? this : new Range(key + '\0', to);
  }
}
