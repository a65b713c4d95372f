package io.cdcsink.operations.internal.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.operations.internal.copy.OpenCopy;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One piece of long work and its state: texts and counts by name. The state is stored among the
 * marks of the sinks that the work is about. So it needs no checkpoint store, and a destination
 * that is restored or flushed forgets the work together with the rows. For one thread.
 */
public final class Job {
  private static final Logger log = LoggerFactory.getLogger(Job.class);
  private static final long FORMAT = 1;
  private static final Duration SAVE_INTERVAL = Duration.ofSeconds(1);

  /** Older work says little about today's copies. */
  private static final Duration SHELF_LIFE = Duration.ofDays(1);

  private final String name;
  private final List<OpenCopy> copies;
  private final Map<String, String> state = new TreeMap<>();
  private long savedAt = System.nanoTime();

  private record Stored(Instant time, Map<String, String> state) {}

  /**
   * Takes up the state that the same work left behind, if there is any.
   *
   * @param kind such as "backfill"
   * @param scope all that the work depends on. Work with another scope starts anew
   */
  public Job(String pipeline, String kind, String scope, List<OpenCopy> copies) {
    this.copies = copies;
    name = name(pipeline, kind, scope);
    List<Stored> stored = new ArrayList<>();
    for (OpenCopy copy : copies) {
      copy.withMarks(marks -> marks.marks().read(Set.of(name)))
          .orElse(List.of())
          .forEach(part -> stored.add(parse(part.get(name))));
    }
    // A kill can fall between two saves, and only the oldest state holds for every destination.
    stored.stream()
        .min(Comparator.comparing(Stored::time))
        .filter(oldest -> oldest.time.plus(SHELF_LIFE).isAfter(Instant.now()))
        .ifPresent(
            oldest -> {
              log.info("The {} goes on where it was at {}", kind, oldest.time);
              state.putAll(oldest.state);
            });
  }

  /** The ending tells the sink that the mark may never have been written. */
  private static String name(String pipeline, String kind, String scope) {
    return "%s/%s/%s/log".formatted(pipeline, kind, UUID.nameUUIDFromBytes(scope.getBytes(UTF_8)));
  }

  /** Removes the state that other work has left behind, so that the work starts anew. */
  public static void forget(String pipeline, String kind, String scope, List<OpenCopy> copies) {
    Set<String> names = Set.of(name(pipeline, kind, scope));
    copies.forEach(copy -> copy.withMarks(marks -> marks.marks().remove(names)));
  }

  /** A state that is missing or damaged counts as too old. */
  private static Stored parse(@Nullable String text) {
    try {
      Row json = Row.fromJson(requireNonNullElse(text, "{}"));
      if (json.get("format") instanceof Long format && format > FORMAT) {
        throw new SetupException(
            "The stored progress has format %d, and this release reads up to %d. Upgrade cdcsink."
                .formatted(format, FORMAT));
      }
      if (json.get("state") instanceof Map<?, ?> members
          && json.get("time") instanceof String time) {
        return new Stored(
            Instant.parse(time),
            members.entrySet().stream()
                .collect(toMap(e -> e.getKey().toString(), e -> String.valueOf(e.getValue()))));
      }
    } catch (BadChangeException | DateTimeException damaged) {
      // The work starts anew.
    }
    return new Stored(Instant.EPOCH, Map.of());
  }

  public @Nullable String get(String key) {
    return state.get(key);
  }

  /** Forgets the state that was taken up, for work whose results are gone. */
  public void startAnew() {
    state.clear();
  }

  public void put(String key, String value) {
    state.put(key, value);
  }

  /** The texts whose keys begin so, by the rest of their keys. */
  public Map<String, String> under(String prefix) {
    return state.entrySet().stream()
        .filter(entry -> entry.getKey().startsWith(prefix))
        .collect(
            toMap(
                entry -> entry.getKey().substring(prefix.length()),
                Map.Entry::getValue,
                (one, other) -> one,
                TreeMap::new));
  }

  public long count(String key) {
    return Long.parseLong(state.getOrDefault(key, "0"));
  }

  public void add(String key, long more) {
    state.put(key, Long.toString(count(key) + more));
  }

  /** Adds a text to the set {@link #under} a prefix, unless the set is full. */
  public void note(String prefix, String text, int limit) {
    if (under(prefix).size() < limit) {
      put(prefix + text, "");
    }
  }

  public Duration sinceSave() {
    return Duration.ofNanos(System.nanoTime() - savedAt);
  }

  public boolean isSaveDue() {
    return sinceSave().compareTo(SAVE_INTERVAL) >= 0;
  }

  /** Call it only when all the work that the state speaks of is durable. */
  public void save() {
    String text =
        Json.of(
                Row.empty()
                    .with("format", FORMAT)
                    .with("time", Instant.now().toString())
                    .with("state", state)
                    .toMap())
            .text();
    copies.forEach(copy -> copy.withMarks(marks -> marks.marks().write(Map.of(name, text))));
    savedAt = System.nanoTime();
  }

  /** Removes the stored state, so that the same work starts anew next time. */
  public void finish() {
    copies.forEach(copy -> copy.withMarks(marks -> marks.marks().remove(Set.of(name))));
  }
}
