package io.cdcsink.internal.revision;

/** Combines filters' descriptions, so that a part which is not about a table leaves no trace. */
public final class Conditions {
  private Conditions() {}

  public static String not(String condition) {
    return switch (condition) {
      case "true" -> "false";
      case "false" -> "true";
      default -> condition.startsWith("~") ? condition.substring(1) : "~" + condition;
    };
  }

  public static String or(String first, String second) {
    if (first.equals("true") || second.equals("false")) {
      return first;
    }
    return second.equals("true") || first.equals("false")
        ? second
        : "(" + first + " or " + second + ")";
  }
}
