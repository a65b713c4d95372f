package io.cdcsink.pipelinefile.internal.yaml;

import io.cdcsink.config.Setting;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.text.similarity.DamerauLevenshteinDistance;

/** Finds the key that a misspelt one stands for. */
public final class Suggestions {
  /** With no space after its colon, a key swallows its value, which may be a password. */
  private static final String SWALLOWED_VALUE = "(?s)[:=].*";

  private static final int TYPO_EDITS = 2;

  private Suggestions() {}

  /** The first sentence of the error about an entry that its mapping does not take. */
  public static String unknownKey(Setting entry, Setting mapping) {
    return "unknown key \"%s\" in %s."
        .formatted(entry.name().replaceFirst(SWALLOWED_VALUE, ":..."), mapping.name());
  }

  static String nearest(String typed, List<String> keys) {
    return Collections.min(
        keys,
        Comparator.comparing((String key) -> !overlap(typed, key))
            .thenComparing(key -> edits(typed, key)));
  }

  /** The nearest key, if the typed one can be a typo or a short form of it. */
  public static Optional<String> intended(String typed, List<String> keys) {
    return Optional.of(nearest(typed, keys))
        .filter(key -> overlap(typed, key) || edits(typed, key) <= TYPO_EDITS);
  }

  private static boolean overlap(String typed, String key) {
    return bare(typed).length() >= 3
        && (bare(key).startsWith(bare(typed)) || bare(typed).startsWith(bare(key)));
  }

  private static int edits(String typed, String key) {
    return new DamerauLevenshteinDistance().apply(bare(typed), bare(key));
  }

  private static String bare(String key) {
    return key.replaceFirst(SWALLOWED_VALUE, "").toLowerCase(Locale.ROOT);
  }
}
