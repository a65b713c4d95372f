package io.cdcsink.internal.shared;

/** Skips the mark that some editors put at the start of a UTF-8 file. */
public final class ByteOrderMark {
  private ByteOrderMark() {}

  public static String strip(String text) {
    return text.startsWith("\uFEFF") ? text.substring(1) : text;
  }

  /** Where the text in this range starts. */
  public static int skip(byte[] bytes, int from, int to) {
    return to - from >= 3
            && bytes[from] == (byte) 0xEF
            && bytes[from + 1] == (byte) 0xBB
            && bytes[from + 2] == (byte) 0xBF
        ? from + 3
        : from;
  }
}
