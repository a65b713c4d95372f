package io.cdcsink.internal.names;

/** How a column's real name stands to one that the user wrote. See {@link Spelling}. */
record Likeness(boolean isSameWord, boolean isNear, boolean overlaps) {
  static Likeness of(String written, String real) {
    return new Likeness(
        Spelling.isSameWord(written, real),
        Spelling.isNear(written, real),
        Spelling.overlap(written, real));
  }
}
