package io.cdcsink.internal.revision;

import static io.cdcsink.internal.json.StoredJson.member;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.cdcsink.change.Json;
import io.cdcsink.change.Table;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.json.JsonSlice;
import io.cdcsink.internal.shared.FullNames;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The contents of {@link Checkpoint#digests()}. Tables with equal settings are stored together. */
public record Digests(Map<Table, Entry> tables) {

  /**
   * One table's digests.
   *
   * @param recordKey of the key columns that the table's records name; empty if unknown
   * @param partial whether any of its changes was partial, or may have been
   * @param sinks for each sink that has got all the table's changes, a digest of each setting
   */
  public record Entry(String recordKey, boolean partial, Map<String, Map<String, String>> sinks) {}

  public static Digests of(Checkpoint checkpoint) {
    Map<Table, Entry> tables = new HashMap<>();
    try {
      JsonSlice groups = JsonSlice.parse(checkpoint.digests().text());
      for (JsonSlice group : groups.isNull() ? List.<JsonSlice>of() : groups.values()) {
        Map<String, Map<String, String>> sinks = new TreeMap<>();
        member(group, "sinks").byName().forEach((sink, own) -> sinks.put(sink, texts(own)));
        var entry =
            new Entry(
                member(group, "recordKey").text(),
                Boolean.parseBoolean(member(group, "partial").text()),
                sinks);
        member(group, "tables").values().forEach(name -> tables.put(table(name), entry));
      }
    } catch (BadChangeException | IllegalArgumentException | IndexOutOfBoundsException e) {
      throw new SetupException(
          "The checkpoint's digests of the settings are damaged. Reset the checkpoint:\n  cdcsink checkpoints reset PIPELINE.yaml --to beginning --yes",
          e);
    }
    return new Digests(tables);
  }

  /** Whether the checkpoint is older than digests, as opposed to having carried no table. */
  static boolean areMissing(Checkpoint checkpoint) {
    return checkpoint.digests().text().equals("null");
  }

  private static Map<String, String> texts(JsonSlice object) {
    Map<String, String> texts = new TreeMap<>();
    object.byName().forEach((name, text) -> texts.put(name, text.text()));
    return texts;
  }

  private static Table table(JsonSlice name) {
    return FullNames.fromParts(name.values().stream().map(JsonSlice::text).toList());
  }

  public List<Table> tablesWithPartialChanges() {
    return tables.entrySet().stream()
        .filter(e -> e.getValue().partial)
        .map(Map.Entry::getKey)
        .toList();
  }

  public Json toJson() {
    List<Object> json = new ArrayList<>();
    groups()
        .forEach(
            (entry, members) -> {
              Map<String, Object> group = new LinkedHashMap<>();
              group.put("recordKey", entry.recordKey);
              group.put("partial", entry.partial);
              group.put("sinks", entry.sinks);
              group.put("tables", members.stream().map(FullNames::parts).toList());
              json.add(group);
            });
    return Json.of(json);
  }

  /** Takes tables from each group in turn, so that each group's settings are still compared. */
  public Digests limitedTo(int count) {
    Map<Table, Entry> kept = new HashMap<>();
    Map<Entry, List<Table>> groups = groups();
    for (int turn = 0; kept.size() < Math.min(count, tables.size()); turn++) {
      for (var group : groups.entrySet()) {
        if (turn < group.getValue().size() && kept.size() < count) {
          kept.put(group.getValue().get(turn), group.getKey());
        }
      }
    }
    return new Digests(kept);
  }

  private Map<Entry, List<Table>> groups() {
    return tables.keySet().stream()
        .sorted(comparing(Table::toString))
        .collect(groupingBy(tables::get, LinkedHashMap::new, toList()));
  }
}
