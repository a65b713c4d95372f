package io.cdcsink.internal.revision;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.cdcsink.change.Described;
import io.cdcsink.change.Json;
import io.cdcsink.change.Table;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.internal.decode.TopicState;
import io.cdcsink.internal.migration.ColumnWatch;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The settings that shape one pipeline's rows, to compare with a checkpoint's. Immutable. */
public final class Revision {
  static final String ORDER = "order";
  private static final Set<String> READ_VALUES =
      Set.of("filter", "keepRows", "compute", "redact", "rename", "map");

  private final Map<String, Function<Table, List<Rule>>> sinks;
  private final Map<String, List<String>> keys;

  /**
   * @param sinks each sink's rules for a table, in the order in which they apply
   * @param keys the declared ones, by table
   */
  public Revision(Map<String, Function<Table, List<Rule>>> sinks, Map<String, List<String>> keys) {
    this.sinks = new TreeMap<>(sinks);
    this.keys = keys;
  }

  /** Where the copies were filled in another way. A sink that was added has no differences. */
  public List<Difference> differences(Checkpoint checkpoint) {
    List<Difference> found = new ArrayList<>();
    var columns = ColumnWatch.stored(checkpoint.formatState());
    Digests.of(checkpoint)
        .tables()
        .forEach(
            (table, stored) ->
                digestsBySink(table, stored.recordKey())
                    .forEach(
                        (sink, now) ->
                            Difference.of(
                                    sink,
                                    table,
                                    stored.sinks().get(sink),
                                    now,
                                    columns.namesOf(table))
                                .filter(any -> checkpoint.sinks().contains(sink))
                                .ifPresent(found::add)));
    return found.stream().sorted(Difference.BY_NAME).toList();
  }

  /**
   * The checkpoint's digests, as if these sinks had always had today's settings. A sink that has
   * given up a table keeps its old digests, since its copy is right until the table's next change.
   */
  public Digests adopt(Checkpoint checkpoint, Collection<String> adopting) {
    Map<Table, Digests.Entry> tables = new HashMap<>(Digests.of(checkpoint).tables());
    if (Digests.areMissing(checkpoint)) {
      // So that the quiet tables of a checkpoint of format 1 gain digests too.
      checkpoint.formatState().values().stream()
          .flatMap(TopicState::lastTableIn)
          .forEach(table -> tables.put(table, new Digests.Entry("", true, Map.of())));
    }
    // No sink has other settings on record then, so all of them start from today's.
    Collection<String> adopted = Digests.areMissing(checkpoint) ? sinkNames() : adopting;
    tables.replaceAll(
        (table, stored) -> {
          Map<String, Map<String, String>> merged = new TreeMap<>(stored.sinks());
          merged.keySet().retainAll(checkpoint.sinks());
          Map<String, Map<String, String>> now = digestsBySink(table, stored.recordKey());
          adopted.stream().filter(now::containsKey).forEach(s -> merged.put(s, now.get(s)));
          return new Digests.Entry(stored.recordKey(), stored.partial(), merged);
        });
    return new Digests(tables);
  }

  /** False if the sink is known to get none of the table's changes. */
  public boolean isSentTo(String sink, Table table) {
    return digestsBySink(table, "").containsKey(sink);
  }

  Set<String> sinkNames() {
    return sinks.keySet();
  }

  static String digestOfKey(Collection<String> columns) {
    return Hashes.of(Json.of(List.copyOf(columns)).text());
  }

  /** For each sink that gets the table. */
  public Map<String, Map<String, String>> digestsBySink(Table table, String recordKey) {
    List<String> declared = table.findIn(keys);
    // To declare the key that the records have anyway changes nothing.
    String key = declared == null ? recordKey : digestOfKey(declared);
    Map<String, Map<String, String>> bySink = new TreeMap<>();
    sinks.forEach(
        (sink, rulesFor) -> {
          List<Rule> rules = rulesFor.apply(table);
          if (!rules.contains(Rule.EXCLUDED)) {
            Map<String, String> digests = digests(rules, table);
            if (!key.equals(recordKey)) {
              digests.put("key", key);
            }
            bySink.put(sink, digests);
          }
        });
    return bySink;
  }

  private static Map<String, String> digests(List<Rule> rules, Table table) {
    Set<Rule> seen = new HashSet<>();
    // Without its table's name, a digest is shared by many tables, and so takes little room.
    Map<String, List<String>> texts =
        Stream.concat(rules.stream(), dependencies(rules).stream())
            .filter(rule -> rule.text().equals(Described.UNKNOWN) || seen.add(rule))
            .collect(
                groupingBy(
                    Rule::setting,
                    mapping(rule -> rule.text().replace(table.name(), "\0"), toList())));
    Map<String, String> digests = new TreeMap<>();
    texts.forEach(
        (setting, values) ->
            digests.put(
                setting,
                values.equals(List.of(""))
                    ? ""
                    : Hashes.of(Json.of(values.stream().sorted().toList()).text())));
    return digests;
  }

  /** The order of two rules matters only if the later reads a column that the earlier writes. */
  private static List<Rule> dependencies(List<Rule> rules) {
    List<Rule> found = new ArrayList<>();
    for (int i = 0; i < rules.size(); i++) {
      Rule earlier = rules.get(i);
      for (Rule later : rules.subList(i + 1, rules.size())) {
        if (reads(later, earlier.writes())) {
          found.add(new Rule(ORDER, earlier.text() + " before " + later.text()));
        }
      }
    }
    return found;
  }

  private static boolean reads(Rule rule, @Nullable String column) {
    return column != null
        && READ_VALUES.contains(rule.setting())
        && rule.text().contains(column)
        && Pattern.compile("(?<!\\w)" + Pattern.quote(column) + "(?!\\w)")
            .matcher(rule.text())
            .find();
  }
}
