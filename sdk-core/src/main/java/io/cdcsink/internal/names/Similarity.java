package io.cdcsink.internal.names;

/** How a column's real name stands to one that the user wrote. See {@link Spelling}. */
record Similarity(boolean isSameWord, boolean isNear, boolean overlaps) {
  static Similarity of(String written, String real) {
    return new Similarity(
        Spelling.isSameWord(written, real),
        Spelling.isNear(written, real),
        Spelling.overlap(written, real));
  }
}
