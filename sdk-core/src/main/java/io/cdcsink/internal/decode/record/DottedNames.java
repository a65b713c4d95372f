package io.cdcsink.internal.decode.record;

import io.cdcsink.change.Table;
import java.util.regex.Pattern;

/** Finds the table in a dotted name, where the record has nothing better. */
public final class DottedNames {
  // A file of bare values is its own topic.
  private static final Pattern FILE_ENDING =
      Pattern.compile("(?i)(\\.(jsonl?|ndjson|txt))?(\\.gz)?$");

  private DottedNames() {}

  /** "shop.public.orders" and "orders.jsonl" both hold the table orders. */
  public static Table ofTopic(String topic) {
    return dotted(FILE_ENDING.matcher(topic).replaceFirst(""));
  }

  /** Reads "name", "schema.name" or "origin.schema.name". */
  public static Table dotted(String text) {
    int last = text.lastIndexOf('.');
    int previous = text.lastIndexOf('.', last - 1);
    return new Table(
        text.substring(0, Math.max(previous, 0)),
        "",
        text.substring(previous + 1, Math.max(last, 0)),
        text.substring(last + 1));
  }
}
