package io.cdcsink.differential.workload;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The causes for a stop that a seed has planted. None of them excuses a wrong copy. */
public final class Causes {
  private final Map<Pattern, String> planted = new LinkedHashMap<>();

  /** A message names the cause if it has a match for each of these regular expressions. */
  public void plant(String cause, String... words) {
    var all = new StringBuilder();
    for (String word : words) {
      all.append("(?=.*(?:").append(word).append("))");
    }
    planted.put(Pattern.compile(all.toString(), Pattern.CASE_INSENSITIVE | Pattern.DOTALL), cause);
  }

  /** The planted cause that the message names. */
  public Optional<String> namedBy(String message) {
    return planted.entrySet().stream()
        .filter(cause -> cause.getKey().matcher(message).lookingAt())
        .map(Map.Entry::getValue)
        .findFirst();
  }

  @Override
  public String toString() {
    return planted.values().toString();
  }
}
