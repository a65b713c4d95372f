package io.cdcsink.redis.internal.verify;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Row;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.redis.internal.client.OwnKeys;
import io.cdcsink.sink.Naming;
import io.cdcsink.sink.Targets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The patterns, as SCAN takes them, that tables' keys match. They are looked up by prefix. */
final class KeyPatterns {
  private static final String ANY_VALUE = "\u0001";
  private static final Pattern SPECIAL = Pattern.compile("[*?\\[\\]\\\\]");
  private static final Pattern ESCAPE_OR_STAR = Pattern.compile("\\\\(.)|\\*");

  private final Map<String, List<Map.Entry<String, Pattern>>> byPrefix = new HashMap<>();
  private final SortedSet<Integer> prefixLengths = new TreeSet<>();

  KeyPatterns(List<String> patterns) {
    for (String pattern : patterns) {
      String[] texts =
          ESCAPE_OR_STAR
              .matcher(pattern)
              .replaceAll(token -> token.group(1) == null ? ANY_VALUE : "$1")
              .split(ANY_VALUE, -1);
      String regex = Stream.of(texts).map(Pattern::quote).collect(Collectors.joining(".*"));
      prefixLengths.add(texts[0].length());
      byPrefix
          .computeIfAbsent(texts[0], prefix -> new ArrayList<>())
          .add(Map.entry(pattern, Pattern.compile(regex, Pattern.DOTALL)));
    }
  }

  /** The pattern of a change's table. Null if the naming does more than fill in a key's values. */
  static @Nullable String of(Naming naming, Change change) {
    Map<String, String> anyKey = new LinkedHashMap<>();
    change.key().columns().columns().forEach(column -> anyKey.put(column, ANY_VALUE));
    try {
      Key key = anyKey.isEmpty() ? Key.ofText(ANY_VALUE) : Key.of(Row.of(anyKey));
      String name = Targets.name(naming, change.table(), key);
      return name.contains(ANY_VALUE)
          ? SPECIAL.matcher(name).replaceAll("\\\\$0").replace(ANY_VALUE, "*")
          : null;
    } catch (BadChangeException needsARealKey) {
      return null;
    }
  }

  /** A pattern that the key matches. Null if there is none, or if the key is one of ours. */
  @Nullable String matching(String key) {
    if (key.startsWith(OwnKeys.PREFIX)) {
      return null;
    }
    for (int length : prefixLengths.headSet(key.length() + 1)) {
      for (var pattern : byPrefix.getOrDefault(key.substring(0, length), List.of())) {
        if (pattern.getValue().matcher(key).matches()) {
          return pattern.getKey();
        }
      }
    }
    return null;
  }
}
