package io.cdcsink.documents.internal.state;

import io.cdcsink.change.Json;
import io.cdcsink.change.Table;
import io.cdcsink.documents.internal.store.Store;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.json.JsonSlice;
import io.cdcsink.internal.json.StoredJson;
import io.cdcsink.internal.shared.FullNames;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The state's small variables, which are one entry that every transaction reads. Mutable. */
public final class Facts {
  /** The format of all the state's entries, in either store. */
  static final int FORMAT = 1;

  /** A cursor with nothing left to do. */
  public static final String DONE = "";

  /** A cursor before every key. */
  public static final String START = "\0";

  String pipeline = "";

  /** Counts the transactions that wrote, so that a run sees the state go back. */
  public long commits;

  /** The value of {@link #commits} when no document last waited. */
  public long commitsWhenDrained;

  String definition = "";
  int generation;

  /** By document. */
  final Map<String, String> rootTables = new TreeMap<>();

  /** By their numbers. */
  final List<Table> tables = new ArrayList<>();

  /** The first number of each document's version. It follows the clock, to outrank a lost state. */
  public long term;

  /** The offset of the next document, and the second number of its version. */
  public long sequence;

  /** The reader that renders, and when its lease ends. */
  public String owner = "";

  public long ownedUntil;

  /** By partition: the end that the state must reach before anything is rendered. */
  public final Map<String, Long> awaited = new TreeMap<>();

  /** The last row that has been linked for a changed definition. */
  public String relinked = DONE;

  /** The last root that has been made dirty so that every document is rendered. */
  public String swept = DONE;

  /** Has every document rendered again. */
  public void renderAll() {
    swept = START;
  }

  /** Awaits a partition that nobody owns, until a run replaces the awaited ends. */
  public void holdUntilNewEnds() {
    awaited.put("", Long.MAX_VALUE);
  }

  /** Whether every document is yet to be rendered, so that no change needs to say which. */
  public boolean isAllDirty() {
    return swept.equals(START);
  }

  String toJson() {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("format", FORMAT);
    json.put("pipeline", pipeline);
    json.put("commits", commits);
    json.put("commitsWhenDrained", commitsWhenDrained);
    json.put("definition", definition);
    json.put("generation", generation);
    json.put("rootTables", rootTables);
    json.put("tables", tables.stream().map(FullNames::parts).toList());
    json.put("term", term);
    json.put("sequence", sequence);
    json.put("owner", owner);
    json.put("ownedUntil", ownedUntil);
    json.put("awaited", awaited);
    json.put("relinked", relinked);
    json.put("swept", swept);
    return Json.of(json).text();
  }

  static Facts fromJson(String text, Store store) {
    try {
      return read(StoredJson.parse(text, FORMAT, store.toString()));
    } catch (BadChangeException | IllegalArgumentException | IndexOutOfBoundsException e) {
      throw new SetupException(store + " is damaged. Remove it, and the log refills it", e);
    }
  }

  private static Facts read(JsonSlice json) {
    var facts = new Facts();
    facts.pipeline = StoredJson.text(json, "pipeline");
    facts.commits = number(json, "commits");
    facts.commitsWhenDrained = number(json, "commitsWhenDrained");
    facts.definition = StoredJson.text(json, "definition");
    facts.generation = (int) number(json, "generation");
    StoredJson.member(json, "rootTables")
        .byName()
        .forEach((name, table) -> facts.rootTables.put(name, table.text()));
    for (JsonSlice table : StoredJson.member(json, "tables").values()) {
      facts.tables.add(FullNames.fromParts(table.values().stream().map(JsonSlice::text).toList()));
    }
    facts.term = number(json, "term");
    facts.sequence = number(json, "sequence");
    facts.owner = StoredJson.text(json, "owner");
    facts.ownedUntil = number(json, "ownedUntil");
    StoredJson.member(json, "awaited")
        .byName()
        .forEach((name, end) -> facts.awaited.put(name, Long.parseLong(end.text())));
    facts.relinked = StoredJson.text(json, "relinked");
    facts.swept = StoredJson.text(json, "swept");
    return facts;
  }

  private static long number(JsonSlice json, String name) {
    return Long.parseLong(StoredJson.text(json, name));
  }
}
