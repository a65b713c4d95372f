package io.cdcsink.format;

import io.cdcsink.change.Change;
import io.cdcsink.change.Header;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Version;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.decode.key.BlankRows;
import io.cdcsink.internal.decode.version.Arrival;
import io.cdcsink.internal.decode.version.ChangeIds;
import io.cdcsink.internal.json.IsoTimes;
import io.cdcsink.source.SourceRecord;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Where {@link Format#versionFrom} finds versions. A header or a column holds a whole number from 0
 * to 2^64 - 1 or an ISO-8601 time, and a delete wins a tie, which otherwise goes by arrival. A
 * record without it is a dead letter. Immutable.
 */
public final class VersionSource {
  /** Null for the offset. */
  private final @Nullable Reader reader;

  private interface Reader {
    Version read(SourceRecord record, Change change, int index);
  }

  private VersionSource(@Nullable Reader reader) {
    this.reader = reader;
  }

  /**
   * The record's offset, and between partitions its timestamp. What a producer sends again counts
   * as new.
   */
  public static VersionSource offset() {
    return new VersionSource(null);
  }

  /** The text of the record's last header of this name. */
  public static VersionSource header(String name) {
    return new VersionSource(
        (record, change, index) ->
            parse("header", name, Header.find(record.headers(), name)).followedBy(index));
  }

  /** A column of the row. Deletes must carry it, and it must keep rising across a re-insert. */
  public static VersionSource column(String name) {
    return new VersionSource(
        (record, change, index) -> {
          Version version = parse("column", name, change.row().text(name));
          if (change.operation() == Operation.DELETE && hasPlaceholderVersion(change, name)) {
            throw new BadChangeException(
                "the delete's old row is blank, so its column %s is no version. Have the database log whole old rows (REPLICA IDENTITY FULL)"
                    .formatted(name));
          }
          return version;
        });
  }

  /** Such a delete would lose to its own row, in silence. */
  private static boolean hasPlaceholderVersion(Change delete, String version) {
    return BlankRows.isBlank(
        delete.row(), column -> column.equals(version) || !delete.key().columns().has(column));
  }

  /** The record's {@code index}th change with its version. Its id holds nothing of its origin. */
  private Change versioned(SourceRecord record, List<Change> changes, int index, boolean mayTie) {
    Change change = changes.get(index);
    if (reader == null) {
      return ChangeIds.keeping(
          change.toBuilder().version(Version.of("offset", record.offset(), index)).build(),
          Arrival.version(record, index));
    }
    Version stated = reader.read(record, change, index);
    long rank = change.operation().isUpsert() ? 0 : 1;
    Change ranked = change.toBuilder().version(stated.followedBy(rank)).build();
    if (!mayTie) {
      return ranked;
    }
    // The delete of a key change must not win its tie with the insert.
    boolean movesKey =
        Header.find(record.headers(), "__debezium.newkey") != null
            || (index + 1 < changes.size()
                && changes.get(index + 1).operation() == Operation.INSERT);
    return ChangeIds.keeping(
        ranked,
        stated.followedBy(movesKey ? 0 : rank).followedBy(Arrival.of(record)).followedBy(index));
  }

  private static Version parse(String kind, String name, @Nullable String text) {
    if (text == null) {
      throw new BadChangeException(
          "the record has no version: its %s %s is missing or null".formatted(kind, name));
    }
    try {
      return Version.of(kind, Long.parseUnsignedLong(text.strip()));
    } catch (NumberFormatException notANumber) {
      Instant time = IsoTimes.instant(text);
      if (time == null || time.isBefore(Instant.EPOCH)) {
        throw new BadChangeException(
            "%s %s is neither a whole number from 0 to 2^64 - 1 nor an ISO-8601 time since 1970"
                .formatted(kind, name));
      }
      return Version.of(kind + "-time", time.getEpochSecond(), time.getNano());
    }
  }

  Decoder applyTo(Decoder decoder) {
    return new Decoder() {
      private boolean isFirst = decoder.state() == null;

      @Override
      public List<Change> decode(SourceRecord record) {
        List<Change> changes = decoder.decode(record);
        // The first change of a source's only log has none before it to tie with.
        boolean mayTie = !isFirst || record.origin() != null || changes.size() > 1;
        isFirst = false;
        return IntStream.range(0, changes.size())
            .mapToObj(index -> versioned(record, changes, index, mayTie))
            .toList();
      }

      @Override
      public Mono<Void> prepare(List<SourceRecord> records) {
        return decoder.prepare(records);
      }

      @Override
      public @Nullable String state() {
        return decoder.state();
      }

      @Override
      public @Nullable String formatName() {
        return decoder.formatName();
      }
    };
  }
}
