package io.cdcsink.internal.revision;

import io.cdcsink.change.Described;
import io.cdcsink.change.Table;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One thing that shapes a table's rows on their way to a sink.
 *
 * @param setting the name that the user knows it by
 * @param text its value; empty for a setting that may be turned on at any time, but not off
 * @param writes the column that it gives another value, if it does
 */
public record Rule(String setting, String text, @Nullable String writes) {
  /** The sink does not get the table. */
  static final Rule EXCLUDED = new Rule("filter", "false");

  /** A built-in mapping. */
  public interface Source {
    List<Rule> rulesFor(Table table);
  }

  public Rule(String setting, String text) {
    this(setting, text, null);
  }

  public static List<Rule> ofFilter(Object filter, Table table) {
    String condition = Described.of(filter, table);
    return condition.equals("true") ? List.of() : List.of(new Rule("filter", condition));
  }

  public static List<Rule> ofMapping(Object mapping, Table table) {
    return mapping instanceof Source source
        ? source.rulesFor(table)
        : List.of(new Rule("map", Described.of(mapping, table)));
  }
}
