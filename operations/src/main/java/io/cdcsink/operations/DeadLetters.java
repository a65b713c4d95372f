package io.cdcsink.operations;

import static java.util.Objects.requireNonNull;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.deadletter.Backlog;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.deadletter.DeadLetterQueue;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.operations.internal.deadletters.KeptLetters;
import io.cdcsink.operations.internal.deadletters.LetterRedaction;
import io.cdcsink.operations.internal.deadletters.Redrive;
import io.cdcsink.operations.internal.log.Logs;
import io.cdcsink.status.SinkSummary;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lists a pipeline's dead letters, sends them again or discards them. Letters of other pipelines in
 * the same queue are left alone. Immutable.
 */
public final class DeadLetters {
  private static final int MAX_GROUPS = 1_000;
  private static final int EXAMPLES = 3;

  private final PipelineView pipeline;
  private final List<Predicate<DeadLetter>> conditions;
  private final Progress progress;

  /**
   * The letters that one sink has for one table and reason.
   *
   * @param sink the sink that failed; null for records that failed before the sinks
   * @param table their table; null for records that could not be decoded
   * @param reason why they failed
   * @param count how many there are
   * @param first when the oldest failed
   * @param last when the newest failed
   * @param examples the {@link #id ids} of the first few
   */
  public record Group(
      @Nullable String sink,
      @Nullable String table,
      String reason,
      long count,
      Instant first,
      Instant last,
      List<String> examples) {}

  /**
   * What a queue holds.
   *
   * @param groups the largest first
   * @param damaged entries that are no dead letters, such as a line that a crash cut off
   */
  public record Listing(List<Group> groups, long damaged) {}

  /**
   * What a redrive did.
   *
   * @param resolved letters that are gone from the queue: applied, or found to be stale or filtered
   * @param mended those of the resolved that were applied together with the partial changes after
   *     them
   * @param failedAgain letters that stay, with their new reason
   * @param refused letters that stay untried: they are older than their sink's retention, or the
   *     pipeline no longer has their sink
   * @param sinks what became of the changes, by sink
   */
  public record Redriven(
      long resolved, long mended, long failedAgain, long refused, Map<String, SinkSummary> sinks) {}

  private DeadLetters(
      PipelineView pipeline, List<Predicate<DeadLetter>> conditions, Progress progress) {
    this.pipeline = pipeline;
    this.conditions = conditions;
    this.progress = progress;
  }

  /** All the letters of a pipeline that is not running in this process. */
  public static DeadLetters of(CdcPipeline pipeline) {
    return new DeadLetters(PipelineView.of(pipeline), List.of(), (step, done) -> {});
  }

  /** A short name for a letter, which stays the same when it fails again. */
  public static String id(DeadLetter letter) {
    return letter.id();
  }

  /** Where the letters are kept, in words. Null if the pipeline has no dead-letter queue. */
  public @Nullable String queue() {
    return pipeline.deadLetters() == null ? null : String.valueOf(pipeline.deadLetters());
  }

  /** Only the letters that match this too. */
  public DeadLetters where(Predicate<DeadLetter> condition) {
    return new DeadLetters(
        pipeline, Stream.concat(conditions.stream(), Stream.of(condition)).toList(), progress);
  }

  /** Only the letters with these {@link #id ids}. */
  public DeadLetters withIds(String... ids) {
    Set<String> chosen = Set.copyOf(List.of(ids));
    return where(letter -> chosen.contains(id(letter)));
  }

  /** Only the letters of one row, by its table and its key's {@link Key#id() id}. */
  public DeadLetters withKey(String table, String key) {
    return where(
        letter -> {
          Change change = letter.change();
          return change != null
              && change.table().isCalled(table)
              && !change.key().isNone()
              && change.key().id().equals(key);
        });
  }

  /** Tells a listener how far it is. Default: none. */
  public DeadLetters progress(Progress listener) {
    return new DeadLetters(pipeline, conditions, listener);
  }

  /**
   * Visits them, oldest first, without what the pipeline or any sink redacts or drops. A letter of
   * such a table has its redacted rows in place of its records' bytes, and its detail is withheld.
   */
  public void forEach(Consumer<DeadLetter> visitor) {
    var redaction = new LetterRedaction(pipeline);
    forEachUnredacted(letter -> visitor.accept(redaction.apply(letter)));
  }

  /** Visits them as they are stored, oldest first. */
  public void forEachUnredacted(Consumer<DeadLetter> visitor) {
    try (Backlog backlog = backlog()) {
      visit(backlog, (letter, json) -> visitor.accept(letter), json -> {});
    }
  }

  /** Counts them by sink, table and reason. */
  public Listing list() {
    Map<List<@Nullable String>, Group> groups = new LinkedHashMap<>();
    long damaged;
    try (Backlog backlog = backlog()) {
      damaged = visit(backlog, (letter, json) -> count(letter, groups), json -> {});
    }
    return new Listing(
        groups.values().stream().sorted(Comparator.comparing(Group::count).reversed()).toList(),
        damaged);
  }

  private static void count(DeadLetter letter, Map<List<@Nullable String>, Group> groups) {
    Change change = letter.change();
    List<@Nullable String> name =
        Arrays.asList(
            letter.sink(), change == null ? null : change.table().toString(), letter.reason());
    if (groups.size() >= MAX_GROUPS && !groups.containsKey(name)) {
      name = Arrays.asList(null, null, "(other reasons)");
    }
    groups.merge(
        name,
        new Group(
            name.get(0),
            name.get(1),
            requireNonNull(name.get(2)),
            1,
            letter.time(),
            letter.time(),
            List.of(id(letter))),
        DeadLetters::sum);
  }

  private static Group sum(Group one, Group other) {
    return new Group(
        one.sink(),
        one.table(),
        one.reason(),
        one.count() + other.count(),
        Collections.min(List.of(one.first(), other.first())),
        Collections.max(List.of(one.last(), other.last())),
        Stream.concat(one.examples().stream(), other.examples().stream())
            .distinct()
            .limit(EXAMPLES)
            .toList());
  }

  /**
   * Sends each letter through the pipeline as it is now, and through the guard, to the sink that
   * failed. It is safe to repeat, and to do while the pipeline runs elsewhere.
   */
  public Redriven redrive() {
    try (Backlog backlog = backlog();
        var redrive = new Redrive(pipeline, progress)) {
      Logs.resumeNames(pipeline);
      visit(backlog, redrive::add, redrive::keep);
      Map<String, SinkSummary> sinks = redrive.run(backlog);
      return new Redriven(
          redrive.resolved(), redrive.mended(), redrive.failedAgain(), redrive.refused(), sinks);
    }
  }

  /**
   * Removes the letters from the queue for good, and gives their number. Their changes are never
   * applied. It is safe to do while the pipeline runs elsewhere.
   *
   * @throws IllegalStateException if no letters were chosen, as by {@link #withIds}
   */
  public long discard() {
    if (conditions.isEmpty()) {
      throw new IllegalStateException("Choose the letters to discard: withIds, withKey or where");
    }
    var discarded = new AtomicLong();
    try (Backlog backlog = backlog();
        var kept = new KeptLetters()) {
      visit(backlog, (letter, json) -> discarded.incrementAndGet(), kept::add);
      if (discarded.get() > 0) {
        kept.replace(backlog);
      }
    }
    return discarded.get();
  }

  private boolean isWanted(DeadLetter letter) {
    return letter.pipeline().equals(pipeline.name())
        && conditions.stream().allMatch(condition -> condition.test(letter));
  }

  /** Gives the number of damaged entries, which are among the {@code others}. */
  private long visit(
      Backlog backlog, BiConsumer<DeadLetter, String> letters, Consumer<String> others) {
    var read = new AtomicLong();
    var damaged = new AtomicLong();
    backlog.forEach(
        json -> {
          DeadLetter letter = null;
          try {
            letter = DeadLetter.fromJson(json);
          } catch (BadChangeException e) {
            damaged.incrementAndGet();
          }
          if (letter != null && isWanted(letter)) {
            letters.accept(letter, json);
          } else {
            others.accept(json);
          }
          progress.at("reading dead letters", read.incrementAndGet());
        });
    return damaged.get();
  }

  private Backlog backlog() {
    DeadLetterQueue queue = pipeline.deadLetters();
    Backlog backlog = queue == null ? null : queue.backlog();
    if (backlog == null) {
      throw new SetupException(
          "Pipeline %s has no dead-letter queue that can be read.".formatted(pipeline.name()));
    }
    return backlog;
  }
}
