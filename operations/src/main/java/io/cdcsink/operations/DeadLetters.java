package io.cdcsink.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.deadletter.Backlog;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.deadletter.DeadLetterQueue;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.operations.Results.GroupValue;
import io.cdcsink.operations.Results.ListingValue;
import io.cdcsink.operations.internal.Logs;
import io.cdcsink.status.SinkSummary;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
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

  private final Plan plan;
  private final List<Predicate<DeadLetter>> conditions;
  private final Progress progress;

  /** The letters that one sink has for one table and reason. */
  public interface Group {
    /** The sink that failed; null for records that failed before the sinks. */
    @Nullable String sink();

    /** Their table; null for records that could not be decoded. */
    @Nullable String table();

    /** Why they failed. */
    String reason();

    /** How many there are. */
    long count();

    /** When the oldest failed. */
    Instant first();

    /** When the newest failed. */
    Instant last();

    /** The {@link #id ids} of the first few. */
    List<String> examples();
  }

  /** What a queue holds. */
  public interface Listing {
    /** The largest first. */
    List<Group> groups();

    /** Entries that are no dead letters, such as a line that a crash cut off. */
    long damaged();
  }

  /** What a redrive did. */
  public interface Redriven {
    /** Letters that are gone from the queue: applied, or found to be stale or filtered. */
    long resolved();

    /** Those of the resolved that were applied together with the partial changes after them. */
    long mended();

    /** Letters that stay, with their new reason. */
    long failedAgain();

    /**
     * Letters that stay untried: they are older than their sink's retention, or the pipeline no
     * longer has their sink.
     */
    long refused();

    /** What became of the changes, by sink. */
    Map<String, SinkSummary> sinks();
  }

  private DeadLetters(Plan plan, List<Predicate<DeadLetter>> conditions, Progress progress) {
    this.plan = plan;
    this.conditions = conditions;
    this.progress = progress;
  }

  /** All the letters of a pipeline that is not running in this process. */
  public static DeadLetters of(CdcPipeline pipeline) {
    return new DeadLetters(Plan.of(pipeline), List.of(), (step, done) -> {});
  }

  /** A short name for a letter, which stays the same when it fails again. */
  public static String id(DeadLetter letter) {
    DeadLetter.Original last = letter.records().get(letter.records().size() - 1);
    String place = letter.sink() + "\0" + last.partition() + "\0" + last.record().offset();
    return UUID.nameUUIDFromBytes(place.getBytes(UTF_8))
        .toString()
        .replace("-", "")
        .substring(0, 10);
  }

  /** Only the letters that match this too. */
  public DeadLetters where(Predicate<DeadLetter> condition) {
    return new DeadLetters(
        plan, Stream.concat(conditions.stream(), Stream.of(condition)).toList(), progress);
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
    return new DeadLetters(plan, conditions, listener);
  }

  /**
   * Visits them, oldest first, without what the pipeline or any sink redacts or drops. A letter of
   * such a table has its redacted rows in place of its records' bytes, and its detail is withheld.
   */
  public void forEach(Consumer<DeadLetter> visitor) {
    var redaction = new LetterRedaction(plan);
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
    return new ListingValue(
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
        new GroupValue(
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
    return new GroupValue(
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
        var redrive = new Redrive(plan, progress)) {
      Logs.resumeNames(plan);
      visit(backlog, redrive::add, redrive::keep);
      return redrive.run(backlog);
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
    return letter.pipeline().equals(plan.name())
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
    DeadLetterQueue queue = plan.deadLetters();
    Backlog backlog = queue == null ? null : queue.backlog();
    if (backlog == null) {
      throw new SetupException(
          "Pipeline %s has no dead-letter queue that can be read.".formatted(plan.name()));
    }
    return backlog;
  }
}
