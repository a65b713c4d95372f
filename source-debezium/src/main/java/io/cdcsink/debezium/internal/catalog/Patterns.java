package io.cdcsink.debezium.internal.catalog;

import java.util.regex.Pattern;

/** Writes names for Debezium's lists of regular expressions. */
public final class Patterns {
  private static final Pattern SPECIAL = Pattern.compile("\\W");

  private Patterns() {}

  /** A regular expression for this text alone, with no comma in it. */
  public static String literal(String text) {
    return SPECIAL
        .matcher(text)
        .replaceAll(match -> "\\\\x{%x}".formatted(match.group().codePointAt(0)));
  }

  /** The same for a person to paste, with its dots left to match any character. */
  public static String readable(String text) {
    return literal(text).replace("\\x{2e}", ".");
  }
}
