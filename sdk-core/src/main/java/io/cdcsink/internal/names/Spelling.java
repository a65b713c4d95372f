package io.cdcsink.internal.names;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** How a user writes a name, and when one name is likely to be a slip for another. */
public final class Spelling {
  private static final String OPTIONAL = "?";
  private static final Pattern PUNCTUATION = Pattern.compile("[^\\p{L}\\p{N}]");
  private static final Pattern NUMBER = Pattern.compile("\\d+");
  private static final Pattern LIST_SEPARATOR = Pattern.compile("[,;|\\s]+");
  private static final Pattern WORD_BREAK =
      Pattern.compile("[^\\p{L}\\p{N}]+|(?<=\\p{Ll})(?=\\p{Lu})");

  private Spelling() {}

  /** Whether the user says, by a question mark at its end, that the stream may lack this name. */
  static boolean isOptional(String name) {
    return name.endsWith(OPTIONAL);
  }

  /** The name without the mark of an optional one. */
  public static String bare(String name) {
    return isOptional(name) ? name.substring(0, name.length() - OPTIONAL.length()) : name;
  }

  /** The columns that a name stands for. A column's own name can end in a question mark. */
  public static Stream<String> columns(String name) {
    return Stream.of(name, bare(name)).distinct();
  }

  /** Whether two names differ at most in letter case and punctuation. */
  static boolean isSameWord(String one, String other) {
    return plain(one).equals(plain(other));
  }

  /** Whether two names differ in their numbers alone, as the members of a series do. */
  static boolean areOfOneSeries(String one, String other) {
    return !isSameWord(one, other)
        && isSameWord(NUMBER.matcher(one).replaceAll(""), NUMBER.matcher(other).replaceAll(""));
  }

  /** Whether {@code written} is a slip for {@code real}, or a list in one name that holds it. */
  public static boolean isNear(String written, String real) {
    return isTypo(written, real)
        || LIST_SEPARATOR.splitAsStream(written).anyMatch(part -> isSameWord(part, real));
  }

  private static boolean isTypo(String written, String real) {
    int length = Math.max(plain(written).length(), plain(real).length());
    int allowed = length < 3 ? 0 : length < 8 ? 1 : 2;
    return distance(written, real) <= allowed && !areOfOneSeries(written, real);
  }

  /** Whether one has all the other's words, as {@code email_address} has {@code email}. */
  static boolean overlap(String one, String other) {
    String first = words(one);
    String second = words(other);
    return !areOfOneSeries(one, other) && (first.contains(second) || second.contains(first));
  }

  static Optional<String> nearest(String written, Collection<String> real) {
    return real.stream()
        .min(
            Comparator.comparing((String name) -> !isNear(written, name))
                .thenComparing(name -> !overlap(written, name))
                .thenComparing(name -> distance(written, name)));
  }

  /** A sentence for a name that looks like several, or none. */
  static String hint(String written) {
    return LIST_SEPARATOR.matcher(written.strip()).find()
        ? " Write several names as a list, as in [a, b]."
        : "";
  }

  private static String plain(String name) {
    return PUNCTUATION.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
  }

  private static String words(String name) {
    return " " + WORD_BREAK.matcher(name).replaceAll(" ").strip().toLowerCase(Locale.ROOT) + " ";
  }

  /** How many letters must be added, removed, replaced or swapped with a neighbour. */
  private static int distance(String one, String other) {
    char[] a = plain(one).toCharArray();
    char[] b = plain(other).toCharArray();
    int[][] cost = new int[a.length + 1][b.length + 1];
    for (int i = 0; i <= a.length; i++) {
      for (int j = 0; j <= b.length; j++) {
        if (i == 0 || j == 0) {
          cost[i][j] = i + j;
          continue;
        }
        int replaced = cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
        cost[i][j] = Math.min(replaced, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
        if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
          cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
      }
    }
    return cost[a.length][b.length];
  }
}
