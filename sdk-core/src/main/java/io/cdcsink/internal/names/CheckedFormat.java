package io.cdcsink.internal.names;

import io.cdcsink.change.Change;
import io.cdcsink.format.Decoder;
import io.cdcsink.format.Format;
import io.cdcsink.internal.migration.ColumnWatch;
import io.cdcsink.source.Source;
import io.cdcsink.source.SourceRecord;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * A pipeline's format, which also checks the pipeline's names in what it decodes. So a run and each
 * tool that reads the stream stop alike, before any filter can hide the table that was meant.
 */
public final class CheckedFormat implements Format {
  private final Format format;
  private final NameCheck names;

  private CheckedFormat(Format format, NameCheck names) {
    this.format = format;
    this.names = names;
  }

  /** The format itself if nothing is named. */
  public static Format of(Format format, Source source, List<UsesNames.Use> uses) {
    return uses.isEmpty() ? format : new CheckedFormat(format, new NameCheck(uses, source, format));
  }

  /** The format as the user gave it. */
  public Format format() {
    return format;
  }

  /** Fails if the source knows its tables, and the pipeline names another. */
  public Mono<Void> checkCatalog() {
    return names.checkCatalog();
  }

  /** Each reason for which {@link #checkCatalog()} would fail. Blocks. */
  public List<String> wrongTables() {
    return names.catalogStops().toStream().map(stop -> String.valueOf(stop.getMessage())).toList();
  }

  /** Looks for them in the log first. Blocks. */
  public List<String> unseenTables() {
    names.searchLog().block();
    return names.unseenTables();
  }

  /** Checks the names in a change that was not decoded here. */
  public void check(Change change) {
    names.check(change);
  }

  /** Tells a pipeline's format of the columns that a checkpoint's format state lists. */
  public static void resume(Format format, Map<String, String> state) {
    if (format instanceof CheckedFormat checked) {
      checked.names.resume(ColumnWatch.stored(state));
    }
  }

  @Override
  public Decoder decoder(String topic, @Nullable String state) {
    Decoder decoder = format.decoder(topic, state);
    return new Decoder() {
      private volatile boolean hasLookedAhead;

      @Override
      public Mono<Void> prepare(List<SourceRecord> records) {
        return hasLookedAhead || names.wereAllSeen()
            ? decoder.prepare(records)
            : decoder
                .prepare(records)
                .then(lookAhead(topic, state, records))
                .doOnSuccess(done -> hasLookedAhead = true);
      }

      @Override
      public List<Change> decode(SourceRecord record) {
        List<Change> changes = decoder.decode(record);
        changes.forEach(names::check);
        return changes;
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

  /** A column that the first row lacks may be in the next. */
  private Mono<Void> lookAhead(String topic, @Nullable String state, List<SourceRecord> records) {
    if (names.wereColumnsSeen()) {
      return names.searchLog();
    }
    Decoder spare = format.decoder(topic, state);
    return Mono.defer(() -> spare.prepare(records))
        .then(Mono.fromRunnable(() -> LogSample.decode(spare, records, names::learn)))
        .then(names.searchLog());
  }

  /**
   * Edits a checkpoint's format state once these settings have changed. A name that the listed
   * columns lack counts as a column that the source has dropped, so a misspelled name in a setting
   * that hides columns would let the right column through.
   */
  public static void checkAnew(Set<String> changedSettings, Map<String, String> formatState) {
    if (Stream.of(ColumnSetting.values())
        .filter(ColumnSetting::hides)
        .map(setting -> setting.name().toLowerCase(Locale.ROOT))
        .anyMatch(changedSettings::contains)) {
      formatState.remove(ColumnWatch.STATE_KEY);
    }
  }
}
