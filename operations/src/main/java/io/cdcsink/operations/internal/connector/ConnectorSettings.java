package io.cdcsink.operations.internal.connector;

import io.cdcsink.check.Finding;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * A connector's settings, and the findings about them. A value is quoted only if it is a word that
 * a rule lists, so no secret is.
 */
record ConnectorSettings(Map<String, String> values, List<Finding> findings) {
  boolean has(String name) {
    return values.containsKey(name);
  }

  String get(String name) {
    return values.getOrDefault(name, "");
  }

  /** Whether the connector's class has one of these names in it, such as "postgres|mysql". */
  boolean isFor(String databases) {
    return get("connector.class").matches("(?i).*(" + databases + ").*");
  }

  /** Reports a value that is more than words, since no rule would match it. */
  boolean isWord(String name) {
    boolean isWord = get(name).matches("[\\w.,$\\s-]*");
    if (!isWord) {
      findings.add(
          Finding.problem(
              name
                  + " has quotes, a comment or an odd character, which Kafka Connect takes as part of"
                  + " its value. Remove them."));
    }
    return isWord;
  }

  /** Reports the setting if its value, or else its default, matches {@code harmful}. */
  void rule(
      Function<String, Finding> kind,
      String name,
      String byDefault,
      String harmful,
      String effectAndCure) {
    String value = values.getOrDefault(name, byDefault);
    if (value.contains("${")) {
      findings.add(Finding.notChecked(name + " comes from a variable."));
    } else if (isWord(name) && value.matches("(?i)" + harmful)) {
      findings.add(
          kind.apply(
              "%s is %s%s, so %s"
                  .formatted(name, value, has(name) ? "" : " by default", effectAndCure)));
    }
  }

  /** Reports each setting whose name matches, whatever its value. */
  void ifSet(Function<String, Finding> kind, String names, String effectAndCure) {
    values.forEach(
        (name, value) -> {
          if (name.matches(names) && !value.isEmpty()) {
            // A mask's name ends with its salt.
            String shown = name.replaceFirst("(?s)(\\.with\\.salt\\.).*", "$1SALT");
            findings.add(kind.apply("%s is set, so %s".formatted(shown, effectAndCure)));
          }
        });
  }
}
