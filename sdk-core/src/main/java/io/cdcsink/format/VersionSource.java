package io.cdcsink.format;

import io.cdcsink.change.Change;
import io.cdcsink.change.Header;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Version;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.decode.BlankRows;
import io.cdcsink.internal.json.IsoTimes;
import io.cdcsink.source.SourceRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Where {@link Format#versionFrom} finds versions. A header or a column holds a whole number from 0
 * to 2^64 - 1 or an ISO-8601 time, and a delete wins a tie. A record without it is a dead letter.
 * Immutable.
 */
public final class VersionSource {
  private final Reader reader;

  private interface Reader {
    Version read(SourceRecord record, Change change, int index);
  }

  private VersionSource(Reader reader) {
    this.reader = reader;
  }

  /**
   * The record's offset. A key must stay in one partition, and what a producer sends again counts
   * as new.
   */
  public static VersionSource offset() {
    return new VersionSource(
        (record, change, index) -> Version.of("offset", record.offset(), index));
  }

  /** The text of the record's last header of this name. */
  public static VersionSource header(String name) {
    return new VersionSource(
        (record, change, index) ->
            parse("header", name, Header.find(record.headers(), name))
                .followedBy(index, tieBreak(change)));
  }

  /** A column of the row. Deletes must carry it, and it must keep rising across a re-insert. */
  public static VersionSource column(String name) {
    return new VersionSource(
        (record, change, index) -> {
          Version version = parse("column", name, change.row().text(name));
          if (change.operation() == Operation.DELETE && isMadeUp(change, name)) {
            throw new BadChangeException(
                "the delete's old row is blank, so its column %s is no version. Have the database log whole old rows (REPLICA IDENTITY FULL)"
                    .formatted(name));
          }
          return version.followedBy(tieBreak(change));
        });
  }

  /** Such a delete would lose to its own row, in silence. */
  private static boolean isMadeUp(Change delete, String version) {
    return BlankRows.isBlank(
        delete.row(), column -> column.equals(version) || !delete.key().columns().has(column));
  }

  private static long tieBreak(Change change) {
    return change.operation().isUpsert() ? 0 : 1;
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
      @Override
      public List<Change> decode(SourceRecord record) {
        List<Change> changes = new ArrayList<>();
        for (Change change : decoder.decode(record)) {
          changes.add(
              change.toBuilder().version(reader.read(record, change, changes.size())).build());
        }
        return changes;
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
