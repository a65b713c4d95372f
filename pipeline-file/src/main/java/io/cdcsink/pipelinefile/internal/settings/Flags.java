package io.cdcsink.pipelinefile.internal.settings;

import io.cdcsink.change.Change;
import io.cdcsink.format.Format;
import io.cdcsink.pipelinefile.internal.yaml.Scalars;
import java.time.Instant;
import java.util.function.Predicate;

/**
 * Reads flags' values as the pipeline file reads its own. A mistake is an IllegalArgumentException.
 */
public final class Flags {
  private Flags() {}

  public static Instant time(String text) {
    return Scalars.time(text);
  }

  public static Format format(String name) {
    return new FormatSettings().named(name);
  }

  /** A CEL expression with the variables of a filter. */
  public static Predicate<Change> condition(String name, String expression) {
    return Expression.condition(name, expression);
  }
}
