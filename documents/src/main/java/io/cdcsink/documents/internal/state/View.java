package io.cdcsink.documents.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Table;
import io.cdcsink.documents.internal.definition.Definition;
import io.cdcsink.documents.internal.definition.Part;
import io.cdcsink.documents.internal.store.Range;
import io.cdcsink.documents.internal.store.Transaction;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.FullNames;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The state within one transaction. Writes are gathered until the next read. Blocks. */
public final class View {
  public static final byte[] NOTHING = {};

  private static final int MAX_TABLES = 1 << 16;

  public final Facts facts;
  public final Definition definition;
  public final Keys keys;
  private final Transaction transaction;
  private final Schemas schemas;
  private final Set<Long> writtenSchemas = new HashSet<>();
  private final TreeMap<String, byte @Nullable []> unwritten = new TreeMap<>();
  private long unwrittenBytes;
  private boolean hasWritten;

  /** Takes the value of the key at a position. */
  public interface Visitor {
    void visit(int position, byte @Nullable [] value);
  }

  View(Transaction transaction, Facts facts, Definition definition, Schemas schemas) {
    this.transaction = transaction;
    this.facts = facts;
    this.definition = definition;
    this.schemas = schemas;
    keys = new Keys(facts.generation);
  }

  public byte @Nullable [] get(String key) {
    return unwritten.containsKey(key) ? unwritten.get(key) : transaction.get(List.of(key)).get(0);
  }

  /** Visits the keys' values in order, with a bounded number of bytes in memory. */
  public void forEach(List<String> wanted, Visitor visitor) {
    for (int next = 0; next < wanted.size(); ) {
      flush();
      for (byte[] value : transaction.get(wanted.subList(next, wanted.size()))) {
        visitor.visit(next++, value);
      }
    }
  }

  public List<String> keys(Range range, int limit) {
    return keys(List.of(range), limit).get(0);
  }

  public List<List<String>> keys(List<Range> ranges, int limit) {
    flush();
    return ranges.isEmpty() ? List.of() : transaction.keys(ranges, limit);
  }

  public long count(List<Range> ranges, int limit) {
    flush();
    return transaction.count(ranges, limit);
  }

  /** A null value removes the key. */
  public void put(String key, byte @Nullable [] value) {
    unwritten.put(key, value);
    hasWritten = true;
    unwrittenBytes += value == null ? 0 : value.length;
    if (unwrittenBytes > Transaction.READ_BYTES) {
      flush();
    }
  }

  void flush() {
    if (!unwritten.isEmpty()) {
      transaction.write(unwritten);
      unwritten.clear();
      unwrittenBytes = 0;
    }
  }

  boolean hasWritten() {
    return hasWritten;
  }

  public StoredRow decode(byte[] stored) {
    return StoredRow.decode(stored, id -> schemas.read(id, this));
  }

  public void putRow(String key, StoredRow row) {
    put(key, row.encode(this::store));
  }

  private long store(RowSchema schema) {
    Schemas.Entry entry = schemas.entryOf(schema);
    if (writtenSchemas.add(entry.id())) {
      put(Keys.schema(entry.id()), entry.stored().getBytes(UTF_8));
    }
    return entry.id();
  }

  public void markDirty(String root) {
    put(keys.dirty() + root, NOTHING);
  }

  /** The number of a change's table; -1 if the state has not had the table. */
  public int find(Table table) {
    for (int number = 0; number < facts.tables.size(); number++) {
      if (FullNames.same(facts.tables.get(number), table)) {
        return number;
      }
    }
    return -1;
  }

  /** Like {@link #find}, and a new table gets the next number. */
  public int register(Table table) {
    int number = find(table);
    if (number >= 0) {
      // A trimmed envelope gives only the end of a name.
      if (table(number).toString().length() < table.toString().length()) {
        facts.tables.set(number, table);
      }
      return number;
    }
    if (facts.tables.size() == MAX_TABLES) {
      throw new SetupException(
          "the documents' state holds too many tables. Remove it, and the log refills it");
    }
    facts.tables.add(table);
    definition.usesOf(table).parts().forEach(this::tableOf);
    return facts.tables.size() - 1;
  }

  public Table table(int number) {
    return facts.tables.get(number);
  }

  /** The number of the part's table; -1 if the stream has not shown the table. */
  public int tableOf(Part part) {
    return numberOf(part.table, facts.tables);
  }

  static int numberOf(String name, List<Table> tables) {
    List<Table> matches = tables.stream().filter(table -> table.isCalled(name)).toList();
    if (matches.size() > 1) {
      throw new SetupException(
          "a document names table \"%s\", which can mean %s or %s. Write more of the name"
              .formatted(name, matches.get(0), matches.get(1)));
    }
    return matches.isEmpty() ? -1 : tables.indexOf(matches.get(0));
  }
}
