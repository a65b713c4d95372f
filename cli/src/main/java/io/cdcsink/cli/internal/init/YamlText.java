package io.cdcsink.cli.internal.init;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Writes names and comments so that a pipeline file reads them back as they are. */
final class YamlText {
  private static final int WIDTH = 100;
  private static final Pattern PLAIN =
      Pattern.compile("(?!(?i:null|true|false|yes|no|on|off|y|n)$)[A-Za-z_][\\w.-]*");
  private static final Pattern UNPRINTABLE =
      Pattern.compile("[\\p{C}\\p{Zl}\\p{Zp}&&[\\x00-\\uFFFF]]");
  private static final Pattern VARIABLE =
      Pattern.compile("\\$\\{[A-Za-z_]\\w*([:?-][^}\\r\\n]*)?}");

  private YamlText() {}

  static String scalar(String text) {
    return PLAIN.matcher(text).matches()
        ? text
        : VARIABLE.matcher(quoted(text)).replaceAll("\\$$0");
  }

  /** Unlike {@link #scalar}, leaves variables to be filled in. */
  static String quoted(String text) {
    return '"' + printable(text.replace("\\", "\\\\").replace("\"", "\\\"")) + '"';
  }

  static String list(Collection<String> items) {
    return items.stream().map(YamlText::scalar).collect(joining(", ", "[", "]"));
  }

  /** Items between brackets, over several lines if they are many. */
  static List<String> flow(String indent, String opening, List<String> items, String closing) {
    String whole = indent + opening + String.join(", ", items) + closing;
    if (whole.length() <= WIDTH) {
      return List.of(whole);
    }
    List<String> lines = new ArrayList<>(List.of(indent + opening));
    lines.addAll(wrap(indent + "  ", items.stream().map(item -> item + ",").toList()));
    lines.add(indent + "  " + closing);
    return lines;
  }

  /** One line, so that a command in it can be copied. */
  static String comment(String indent, String text) {
    return indent + "# " + printable(text);
  }

  /** Lines to uncomment, under an explanation that stays a comment when they are. */
  static List<String> suggestion(List<String> explanation, List<String> yaml) {
    List<String> lines = new ArrayList<>(List.of(""));
    explanation.forEach(line -> lines.add(comment("#", line)));
    yaml.forEach(line -> lines.add("# " + line));
    return lines;
  }

  /** The first few names, for a comment. */
  static String some(List<String> names) {
    int shown = Math.min(names.size(), 5);
    return String.join(", ", names.subList(0, shown))
        + (shown < names.size() ? " and " + (names.size() - shown) + " more" : "");
  }

  /** Lower-case letters, digits and underscores, as a slot's or a field's name may have. */
  static String slug(String name) {
    String slug = name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "_");
    slug = slug.matches("[a-z].*") ? slug : "db_" + slug;
    return slug.substring(0, Math.min(slug.length(), 40));
  }

  /** The name, with a number if it is taken. */
  static String unused(String name, Predicate<String> isTaken) {
    String free = name;
    for (int number = 2; isTaken.test(free); number++) {
      free = name + "_" + number;
    }
    return free;
  }

  private static List<String> wrap(String indent, List<String> words) {
    List<String> lines = new ArrayList<>();
    for (String word : words) {
      int last = lines.size() - 1;
      if (last >= 0 && lines.get(last).length() + word.length() < WIDTH) {
        lines.set(last, lines.get(last) + " " + word);
      } else {
        lines.add(indent + word);
      }
    }
    return lines;
  }

  private static String printable(String text) {
    return UNPRINTABLE
        .matcher(text)
        .replaceAll(found -> "\\\\u%04x".formatted((int) found.group().charAt(0)));
  }
}
