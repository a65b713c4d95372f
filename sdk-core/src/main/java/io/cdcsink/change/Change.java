package io.cdcsink.change;

import io.cdcsink.failure.BadChangeException;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One change to one row. Immutable. The table, key and version identify the change: a pipeline's
 * mappings may alter the rows, but never these three.
 */
public final class Change {
  private final Table table;
  private final Key key;
  private final Operation operation;
  private final Version version;
  private final @Nullable String logPosition;
  private final @Nullable Row before;
  private final @Nullable Row after;
  private final Completeness completeness;
  private final Set<String> missingColumns;
  private final @Nullable Instant sourceTime;
  private final @Nullable String transactionId;
  private final Supplier<Row> metadata;
  private final List<Header> headers;
  private final @Nullable String partition;
  private final long offset;

  private Change(Builder builder) {
    table = builder.table;
    key = builder.key;
    operation = builder.operation;
    version = builder.version;
    logPosition = builder.logPosition;
    before = builder.before;
    after = operation.isUpsert() ? builder.after : null;
    completeness = operation.isUpsert() ? builder.completeness : Completeness.WHOLE;
    missingColumns = completeness == Completeness.WHOLE ? Set.of() : builder.missingColumns;
    sourceTime = builder.sourceTime;
    transactionId = builder.transactionId;
    metadata = builder.metadata;
    headers = builder.headers;
    partition = builder.partition;
    offset = builder.offset;
    if (operation.isUpsert() && after == null) {
      throw new BadChangeException(
          "the " + operation.name().toLowerCase(Locale.ROOT) + " has no row after it");
    }
  }

  /** Begins a change, as a format does. An upsert also needs its key and the row after it. */
  public static Builder builder(Table table, Operation operation, Version version) {
    return new Builder(table, operation, version);
  }

  /** The source table. */
  public Table table() {
    return table;
  }

  /** The row's key; {@link Key#none()} for a truncate or a table without one. */
  public Key key() {
    return key;
  }

  /** What the change does to the row. */
  public Operation operation() {
    return operation;
  }

  /** The change's place among its key's changes. */
  public Version version() {
    return version;
  }

  /** Names this change, and is the same each time that it is replayed. It holds the key. */
  public String id() {
    return version.epoch() + "/" + logPosition() + "/" + operation + "/" + table + "/" + key.id();
  }

  /** The part of {@link #id()} that tells this change from its key's other changes. */
  public String logPosition() {
    return logPosition == null ? version.inEpoch(0).encode() : logPosition;
  }

  /**
   * The row before the change, if the source sends it. Unless the source logs whole old rows, only
   * its key columns are true.
   */
  public @Nullable Row before() {
    return before;
  }

  /** The row after the change; null for a delete or a truncate. */
  public @Nullable Row after() {
    return after;
  }

  /** The row after an upsert, else the row before, else the key's columns. */
  public Row row() {
    return after != null ? after : before != null ? before : key.columns();
  }

  /** Whether the columns absent from {@link #after()} keep the values that they had. */
  public boolean isPartial() {
    return completeness != Completeness.WHOLE;
  }

  /** Whether this is a delete in the form of a partial update: see {@code Branch.softDelete}. */
  public boolean isSoftDelete() {
    return completeness == Completeness.SOFT_DELETE;
  }

  /** How much of the row {@link #after()} holds. A sink needs only {@link #isPartial()}. */
  public Completeness completeness() {
    return completeness;
  }

  /** The columns that a partial change lacks; empty if the source does not say which they are. */
  public Set<String> missingColumns() {
    return missingColumns;
  }

  /** When the source database made the change, if it says. */
  public @Nullable Instant sourceTime() {
    return sourceTime;
  }

  /** The source's name for the transaction, if the source gives one. */
  public @Nullable String transactionId() {
    return transactionId;
  }

  /** The envelope's fields other than the rows, such as Debezium's {@code source}. */
  public Row metadata() {
    return metadata.get();
  }

  /** The headers of the change's record. */
  public List<Header> headers() {
    return headers;
  }

  /** The source's partition that held its record, such as "orders-0"; null outside a pipeline. */
  public @Nullable String partition() {
    return partition;
  }

  /** The offset of the change's record in the {@link #partition()}; -1 outside a pipeline. */
  public long offset() {
    return offset;
  }

  /** This change with {@code mapping} applied to each row that it has. */
  public Change mapRows(UnaryOperator<Row> mapping) {
    return toBuilder()
        .before(before == null ? null : mapping.apply(before))
        .after(after == null ? null : mapping.apply(after))
        .build();
  }

  /**
   * Like {@link #mapRows}, for a mapping that keeps, drops, renames or converts each column by
   * itself. A partial change becomes whole if the mapping drops all of its {@link #missingColumns}.
   */
  public Change mapColumns(UnaryOperator<Row> mapping) {
    Change mapped = mapRows(mapping);
    if (missingColumns.isEmpty()) {
      return mapped;
    }
    Map<String, @Nullable Object> nulls = new LinkedHashMap<>();
    missingColumns.forEach(column -> nulls.put(column, null));
    return mapped.toBuilder().after(mapped.row(), mapping.apply(Row.of(nulls)).columns()).build();
  }

  /** Fills a partial change's missing columns from the previous change of the same key. */
  public Change mergedOver(Change older) {
    if (!isPartial() || after == null || older.after == null) {
      return this;
    }
    if (isSoftDelete()) {
      Row kept = older.after; // whose schema says how its values are encoded
      for (String column : after.columns()) {
        kept = kept.with(column, after.get(column));
      }
      return toBuilder()
          .after(kept.withTypes(after.schema()))
          .completeness(
              older.completeness == Completeness.PARTIAL ? completeness : older.completeness)
          .build();
    }
    Set<String> stillMissing = new HashSet<>(missingColumns);
    stillMissing.removeAll(older.after.columns());
    if (!missingColumns.isEmpty() && older.missingColumns.containsAll(stillMissing)) {
      // Any other column of the older row has been dropped at the source.
      List<String> kept =
          older.after.columns().stream()
              .filter(column -> missingColumns.contains(column) || after.has(column))
              .toList();
      return toBuilder().after(after.mergedOver(older.after.select(kept)), stillMissing).build();
    }
    return toBuilder()
        .after(after.mergedOver(older.after))
        .completeness(
            older.completeness == Completeness.PARTIAL ? completeness : older.completeness)
        .build();
  }

  /** This change with these columns set in its new row. */
  public Change withColumns(Row columns) {
    Row merged = columns.mergedOver(row());
    Set<String> stillMissing = new HashSet<>(missingColumns);
    stillMissing.removeAll(columns.columns());
    return (missingColumns.isEmpty()
            ? toBuilder().after(merged)
            : toBuilder().after(merged, stillMissing))
        .build();
  }

  /** A builder that starts from all of this change. */
  public Builder toBuilder() {
    return builder(table, operation, version)
        .key(key)
        .logPosition(logPosition)
        .before(before)
        .after(after, missingColumns)
        .completeness(completeness)
        .sourceTime(sourceTime)
        .transactionId(transactionId)
        .metadata(metadata)
        .headers(headers)
        .readAt(partition, offset);
  }

  /** Leaves out the key and the rows, to keep them out of logs. */
  @Override
  public String toString() {
    return operation + " of " + table + " at " + version;
  }

  /** Builds a change. Not thread-safe. */
  public static final class Builder {
    private final Table table;
    private Operation operation;
    private Version version;
    private Key key = Key.none();
    private @Nullable String logPosition;
    private @Nullable Row before;
    private @Nullable Row after;
    private Completeness completeness = Completeness.WHOLE;
    private Set<String> missingColumns = Set.of();
    private @Nullable Instant sourceTime;
    private @Nullable String transactionId;
    private Supplier<Row> metadata = Row::empty;
    private List<Header> headers = List.of();
    private @Nullable String partition;
    private long offset = -1;

    private Builder(Table table, Operation operation, Version version) {
      this.table = table;
      this.operation = operation;
      this.version = version;
    }

    /** Replaces the operation. */
    public Builder operation(Operation operation) {
      this.operation = operation;
      return this;
    }

    /** Replaces the version, which a pipeline's mappings may not do. */
    public Builder version(Version version) {
      this.version = version;
      return this;
    }

    /** Default {@link Key#none()}. */
    public Builder key(Key key) {
      this.key = key;
      return this;
    }

    /**
     * The text that tells this change from its key's other changes, for {@link Change#id()}. It
     * must be the same on every replay. Default: the version.
     */
    public Builder logPosition(@Nullable String logPosition) {
      this.logPosition = logPosition;
      return this;
    }

    /** See {@link Change#before()}. Default: none. */
    public Builder before(@Nullable Row before) {
      this.before = before;
      return this;
    }

    /** Required for an upsert, and else ignored. */
    public Builder after(@Nullable Row after) {
      this.after = after;
      missingColumns = Set.of();
      return this;
    }

    /** A row that lacks exactly these columns, so it is partial unless there are none. */
    public Builder after(@Nullable Row after, Set<String> missingColumns) {
      this.after = after;
      this.missingColumns = Set.copyOf(missingColumns);
      return completeness(missingColumns.isEmpty() ? Completeness.WHOLE : Completeness.PARTIAL);
    }

    /** Default {@link Completeness#WHOLE}. */
    public Builder completeness(Completeness completeness) {
      this.completeness = completeness;
      return this;
    }

    /** For lag, epochs and noticing a log that started over. Default: unknown. */
    public Builder sourceTime(@Nullable Instant sourceTime) {
      this.sourceTime = sourceTime;
      return this;
    }

    /** Default: unknown. */
    public Builder transactionId(@Nullable String transactionId) {
      this.transactionId = transactionId;
      return this;
    }

    /** Called only if someone asks for {@link Change#metadata()}. */
    public Builder metadata(Supplier<Row> metadata) {
      this.metadata = metadata;
      return this;
    }

    /** Default: none. */
    public Builder headers(List<Header> headers) {
      this.headers = List.copyOf(headers);
      return this;
    }

    /** Where the change's record is in the source. The pipeline sets this, so a format need not. */
    public Builder readAt(@Nullable String partition, long offset) {
      this.partition = partition;
      this.offset = offset;
      return this;
    }

    /**
     * Makes the change.
     *
     * @throws BadChangeException if it is an upsert with no row after it
     */
    public Change build() {
      return new Change(this);
    }
  }
}
