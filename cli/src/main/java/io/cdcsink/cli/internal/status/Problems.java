package io.cdcsink.cli.internal.status;

import static java.util.Objects.requireNonNull;

import io.cdcsink.cli.internal.status.WaitingLetters.Letters;
import io.cdcsink.operations.DeadLetters.Group;
import io.cdcsink.status.Health;
import io.cdcsink.status.Notice;
import io.cdcsink.status.Outage;
import io.cdcsink.status.SinkStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Says which copies are wrong or late, why, since when, and what to run. */
record Problems(
    Health health,
    Map<String, SinkStatus> sinks,
    List<Outage> outages,
    Letters letters,
    List<Notice> notices,
    History history) {

  /** As in the alert CdcsinkLagSeconds. */
  private static final Duration LATE = Duration.ofSeconds(60);

  private static final String SINK = "sink ";
  private static final String LOST_ROWS = "it lost rows, which are being written again";
  private static final String WAIT =
      " Nothing is lost, and there is nothing to run: the pipeline goes on by itself. Do not"
          + " restart it, since it cannot start during an outage.";

  /**
   * @param kind what the problem makes of a copy
   * @param sinks empty if every copy is affected
   * @param advice sentences, and commands on indented lines of their own
   */
  record Problem(
      Kind kind, List<String> sinks, String title, String why, Instant since, String advice) {}

  /** The most urgent first. */
  enum Kind {
    HALTED,
    DOWN,
    WRONG,
    STUCK,
    LATE,
    DOUBTFUL
  }

  List<Problem> list() {
    List<Problem> found = new ArrayList<>();
    if (!health.isLive()) {
      found.add(health.state() == Health.State.FAILED ? failure() : stall());
    } else if (health.state() == Health.State.DOWN && !health.isStandby()) {
      outages.stream().filter(each -> each.until() == null).forEach(each -> found.add(of(each)));
    }
    boolean allAreHeld = found.stream().anyMatch(problem -> problem.sinks.isEmpty());
    if (!allAreHeld && health.state() != Health.State.STOPPED) {
      sinks.forEach(
          (name, sink) -> {
            Instant lost = LOST_ROWS.equals(sink.lastError()) ? sink.lastErrorTime() : null;
            if (lost != null && history.isBehindSince(indexOf(name), lost)) {
              found.add(refill(name, lost));
            } else if (sink.isUp()
                && sink.lagTime().compareTo(LATE.plus(sink.commitInterval())) > 0) {
              found.add(lateness(name, sink));
            }
          });
    }
    if (!letters.groups().isEmpty()) {
      found.add(of(letters.groups()));
    }
    if (!notices.isEmpty()) {
      found.add(migrations());
    }
    found.sort(Comparator.comparing(Problem::kind));
    return found;
  }

  /** A failure's message has its advice after the first line. */
  private Problem failure() {
    String[] parts = health.reason().split("\n", 2);
    return new Problem(
        Kind.HALTED,
        List.of(),
        "The pipeline has failed, and no copy is being updated",
        parts[0],
        history.since(health),
        (parts.length == 2 ? parts[1] + "\nThen" : "Mend the cause, and")
            + " start the pipeline again:\n  cdcsink run PIPELINE.yaml");
  }

  private Problem stall() {
    return new Problem(
        Kind.HALTED,
        List.of(),
        "The pipeline hangs, and no copy is being updated",
        health.reason(),
        history.since(health).minus(Duration.ofMinutes(1)),
        """
        Take a thread dump, kill the process and start it again. Nothing is lost.
          jcmd %1$s Thread.print
          kill -9 %1$s
          cdcsink run PIPELINE.yaml"""
            .formatted(ProcessHandle.current().pid()));
  }

  private static Problem of(Outage outage) {
    String component = outage.component();
    boolean isSink = component.startsWith(SINK);
    String sink = isSink ? component.substring(SINK.length()) : "";
    return new Problem(
        Kind.DOWN,
        isSink ? List.of(sink) : List.of(),
        isSink
            ? sink + " is late: its destination is unavailable"
            : "Every copy may be late: " + component + " is unavailable",
        outage.reason(),
        outage.since(),
        (isSink ? "Mend the destination." : "Mend the server or the file.") + WAIT);
  }

  private Problem lateness(String name, SinkStatus sink) {
    Instant since = Instant.now().minus(sink.lagTime());
    boolean isMoving = history.isMoving(indexOf(name));
    String full =
        sinks.keySet().stream()
            .filter(other -> !other.equals(name) && isFull(other))
            .findFirst()
            .orElse(null);
    if (full != null && !isFull(name)) {
      return new Problem(
          Kind.LATE,
          List.of(name),
          name + " is late: it waits for " + full,
          "The buffer of " + full + " is full, so reading has paused for every sink",
          since,
          "Mend " + full + " first.");
    }
    return new Problem(
        isMoving ? Kind.LATE : Kind.STUCK,
        List.of(name),
        name + (isMoving ? " is late, and is being written" : " is late, and is not moving"),
        isMoving
            ? "The changes that it is being sent were made over a minute ago"
            : "It has finished no change lately. A write is slow, or a change waits to be tried again",
        since,
        (isMoving
                ? "After a start, a snapshot or an outage, wait. If the lag grows, give the"
                    + " destination room, raise the sink's lanes or start more instances."
                : "Look for locks and load in the destination.")
            + " To see where each partition stands:\n  cdcsink checkpoints show PIPELINE.yaml");
  }

  private static Problem refill(String name, Instant since) {
    return new Problem(
        Kind.WRONG,
        List.of(name),
        name + " is incomplete, and is being refilled",
        "Its destination lost rows, as after a flush or a restore",
        since,
        "Wait until its lag is gone. Then, to be sure:\n  cdcsink verify PIPELINE.yaml");
  }

  private int indexOf(String sink) {
    return List.copyOf(sinks.keySet()).indexOf(sink);
  }

  private boolean isFull(String name) {
    SinkStatus sink = sinks.get(name);
    return sink != null && sink.bufferUsage() >= 1;
  }

  /** The largest group comes first. A letter with no sink failed for them all. */
  private static Problem of(List<Group> groups) {
    Group largest = groups.get(0);
    List<String> sinks =
        groups.stream().anyMatch(group -> group.sink() == null)
            ? List.of()
            : groups.stream()
                .map(group -> requireNonNull(group.sink()))
                .distinct()
                .sorted()
                .toList();
    long reasons = groups.stream().map(Group::reason).distinct().count();
    long count = groups.stream().mapToLong(Group::count).sum();
    return new Problem(
        Kind.WRONG,
        sinks,
        String.format(
            Locale.ROOT,
            "%s may be wrong: %,d dead %s",
            sinks.isEmpty() ? "Every copy" : String.join(" and ", sinks),
            count,
            count == 1 ? "letter waits" : "letters wait"),
        (largest.table() == null ? "" : "In " + largest.table() + ": ")
            + largest.reason()
            + (reasons > 1 ? ". The list below has other reasons too" : ""),
        groups.stream().map(Group::first).min(Comparator.naturalOrder()).orElseThrow(),
        """
        Look at the letters, mend the cause, and send them again:
          cdcsink dead-letters list PIPELINE.yaml
          cdcsink dead-letters show PIPELINE.yaml %s
          cdcsink dead-letters redrive PIPELINE.yaml"""
            .formatted(largest.examples().get(0)));
  }

  private Problem migrations() {
    long tables = notices.stream().map(Notice::table).distinct().count();
    Notice newest = notices.get(0);
    return new Problem(
        Kind.DOUBTFUL,
        List.of(),
        "Old rows of %s may differ from the source"
            .formatted(tables == 1 ? newest.table() : tables + " tables"),
        newest.message(),
        notices.get(notices.size() - 1).time(),
        "To bring them up to date from the source database (see sourceDatabase):\n"
            + "  cdcsink backfill PIPELINE.yaml");
  }
}
