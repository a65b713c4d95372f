package io.cdcsink.source;

import static java.util.Objects.requireNonNull;

import io.cdcsink.internal.shared.Arguments;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import reactor.core.publisher.Mono;

/**
 * Reads a change log by asking for it a page at a time. The cursor is kept in the pipeline's
 * checkpoint store; without a store each run starts from the top.
 *
 * <p>One poll is open at a time. A poll that fails or takes too long is an outage and is asked
 * again with the same cursor, unless it fails with a {@link io.cdcsink.failure.SetupException}.
 * Immutable.
 */
public final class PollingSource implements Source {
  private static final int DEFAULT_PAGE_SIZE = 500;

  private final PollingReader.Settings settings;

  private PollingSource(PollingReader.Settings settings) {
    this.settings = settings;
  }

  /**
   * For a log whose cursor names one exact place, such as a sequence number or a token. For a
   * timestamp, which records can share, use {@link #byTime}.
   *
   * @param name names the log in checkpoints, and the pipeline unless that is given a name
   * @param pageAfter gives a page of bounded size after a cursor, which is empty at first
   */
  public static Builder builder(String name, Function<String, Mono<PolledPage>> pageAfter) {
    return new Builder(name, pageAfter);
  }

  /** Like {@link #byTime(String, BiFunction, Function, int)}, with pages of 500 records. */
  public static Builder byTime(
      String name,
      BiFunction<Instant, Integer, Mono<List<SourceRecord>>> recordsFrom,
      Function<SourceRecord, Instant> timeOf) {
    return byTime(name, recordsFrom, timeOf, DEFAULT_PAGE_SIZE);
  }

  /**
   * For a log that is asked by time. No record is skipped when many share a time, up to 100,000, in
   * whatever order they come.
   *
   * @param recordsFrom given a time (1970 at first) and a limit, gives the oldest records <em>at or
   *     after</em> that time, oldest first, and fewer than the limit only if there are no more
   * @param timeOf the time by which the log orders a record
   * @param pageSize the usual limit. It is raised to get past records that share a time
   */
  public static Builder byTime(
      String name,
      BiFunction<Instant, Integer, Mono<List<SourceRecord>>> recordsFrom,
      Function<SourceRecord, Instant> timeOf,
      int pageSize) {
    Arguments.between("The page size", pageSize, 1, TimePager.MAX_TIES);
    var pager = new TimePager(requireNonNull(recordsFrom), requireNonNull(timeOf), pageSize);
    return new Builder(name, pager::pageAfter);
  }

  @Override
  public boolean keepsCheckpoints() {
    return false;
  }

  @Override
  public SourceReader open(Assignments assignments) {
    return new PollingReader(settings, assignments);
  }

  @Override
  public String name() {
    return settings.name();
  }

  /** Describes a {@link PollingSource}. Not thread-safe. */
  public static final class Builder {
    private final String name;
    private final Function<String, Mono<PolledPage>> pageAfter;
    private Duration interval = Duration.ofSeconds(1);
    private Duration timeout = Duration.ofSeconds(60);
    private boolean stopAtEnd;

    private Builder(String name, Function<String, Mono<PolledPage>> pageAfter) {
      this.name = Arguments.text("A polling source's name", name);
      this.pageAfter = requireNonNull(pageAfter);
    }

    /** The wait after a poll that caught up or did not move the cursor. Default 1 s. */
    public Builder interval(Duration interval) {
      this.interval = Arguments.duration("The polling interval", interval);
      return this;
    }

    /** How long one poll may take. Default 60 s. */
    public Builder timeout(Duration timeout) {
      this.timeout = Arguments.duration("The polling timeout", timeout);
      return this;
    }

    /** Ends the run once a poll has caught up. Default: it polls until it is stopped. */
    public Builder stopAtEnd() {
      stopAtEnd = true;
      return this;
    }

    /** Makes the source, with no I/O. */
    public PollingSource build() {
      return new PollingSource(
          new PollingReader.Settings(name, pageAfter, interval, timeout, stopAtEnd));
    }
  }
}
