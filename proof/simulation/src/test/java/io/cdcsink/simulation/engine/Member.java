package io.cdcsink.simulation.engine;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.simulation.engine.Group.Grant;
import io.cdcsink.source.Assignments;
import io.cdcsink.source.Page;
import io.cdcsink.source.Partition;
import io.cdcsink.source.SourceReader;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import reactor.core.publisher.Mono;

/** One instance's reader. It keeps to {@link Assignments} as the Kafka source does. */
final class Member implements SourceReader {
  static final int MAX_PAGES = 3;

  private final World world;
  private final Instance instance;
  private final Assignments assignments;
  private final Map<String, Cursor> cursors = new TreeMap<>();
  private Runnable waitingRead;
  private boolean revoking;
  private boolean closed;

  /** How many records of a partition have been handed over. */
  private static final class Cursor {
    final Grant grant;
    int count;

    Cursor(Grant grant, int count) {
      this.grant = grant;
      this.count = count;
    }
  }

  Member(World world, Instance instance, Assignments assignments) {
    this.world = world;
    this.instance = instance;
    this.assignments = assignments;
  }

  @Override
  public Mono<List<Page>> read(Set<String> paused) {
    world.checkers.forEach(checker -> checker.reading(instance));
    Mono<Void> news =
        Mono.create(
            sink -> {
              waitingRead = sink::success;
              if (hasNews(paused)) {
                wake();
              } else if (paused.isEmpty()) {
                instance.host.after(30_000, this::wake);
              } else {
                world.simulation.count("read with paused partitions");
                instance.host.after(500, this::wake);
              }
            });
    return news.then(
            Mono.defer(
                () -> instance.closing ? Mono.never() : world.broker.run(instance, () -> {})))
        .then(Mono.defer(() -> fetch(paused)));
  }

  void wake() {
    if (waitingRead != null) {
      instance.host.after(0, waitingRead);
      waitingRead = null;
    }
  }

  private boolean hasNews(Set<String> paused) {
    return !revoking && (hasEnded() || !unstarted().isEmpty() || !readable(paused).isEmpty());
  }

  private boolean hasEnded() {
    return world.settings.bounded() && world.log.isComplete() && readable(Set.of()).isEmpty();
  }

  private List<Grant> unstarted() {
    List<Grant> grants = world.group.grantsOf(this);
    cursors.values().forEach(cursor -> grants.remove(cursor.grant));
    return grants;
  }

  private List<Cursor> readable(Set<String> paused) {
    List<Cursor> readable = new ArrayList<>();
    cursors.forEach(
        (name, cursor) -> {
          if (!paused.contains(name)
              && cursor.count < world.log.published(cursor.grant.partition()).size()) {
            readable.add(cursor);
          }
        });
    return readable;
  }

  private Mono<List<Page>> fetch(Set<String> paused) {
    if (revoking || instance.closing) {
      return Mono.just(List.of());
    } else if (!unstarted().isEmpty()) {
      findOut();
      return start(unstarted());
    } else if (hasEnded()) {
      return Mono.empty();
    }
    List<Page> pages = new ArrayList<>();
    for (int left = world.chance.between(1, MAX_PAGES);
        left > 0 && !readable(paused).isEmpty();
        left--) {
      pages.add(nextPage(world.chance.oneOf(readable(paused))));
    }
    world.simulation.note(
        () ->
            instance
                + " reads "
                + pages.stream()
                    .map(page -> page.partition() + " to " + page.next().offset())
                    .toList());
    return Mono.just(pages);
  }

  private Page nextPage(Cursor cursor) {
    int partition = cursor.grant.partition();
    List<Log.Entry> entries = world.log.published(partition);
    int from = cursor.count;
    cursor.count =
        Math.min(entries.size(), from + world.chance.between(1, world.settings.pageRecords()));
    return new Page(
        Log.name(partition),
        entries.subList(from, cursor.count).stream().map(Log.Entry::record).toList(),
        Position.at(world.log.offsetAfter(partition, cursor.count)));
  }

  private Mono<List<Page>> start(List<Grant> grants) {
    Map<Grant, Partition> partitions = new LinkedHashMap<>();
    grants.forEach(grant -> partitions.put(grant, partition(grant.partition())));
    return assignments
        .assign(List.copyOf(partitions.values()))
        .map(
            starts ->
                grants.stream().map(grant -> start(grant, partitions.get(grant), starts)).toList());
  }

  private Partition partition(int number) {
    Checkpoint checkpoint = world.group.offsets.get(number);
    instance.sawCutLog |= world.log.earliest(number) > 0;
    return world.settings.marks()
        ? new Partition(Log.name(number), "log", checkpoint, world.log.earliest(number))
        : new Partition(Log.name(number), "log", checkpoint);
  }

  private Page start(Grant grant, Partition partition, Map<String, Position> starts) {
    String name = partition.name();
    Position start = starts.getOrDefault(name, Position.at(0));
    world.simulation.note(() -> instance + " starts " + name + " at " + start.offset());
    world.checkers.forEach(checker -> checker.assigned(instance, partition, start));
    cursors.put(name, new Cursor(grant, world.log.countBefore(grant.partition(), start.offset())));
    if (!world.group.isCurrent(grant)) {
      findOutSoon();
    }
    return new Page(name, List.of(), start);
  }

  @Override
  public Mono<Void> commit(Map<String, Checkpoint> checkpoints) {
    Map<String, Checkpoint> ours = new TreeMap<>(checkpoints);
    ours.keySet().retainAll(cursors.keySet());
    Map<String, Cursor> believed = new TreeMap<>(cursors);
    return world.group.offsets.save(
        instance, ours, name -> world.group.isCurrent(believed.get(name).grant));
  }

  /** The partitions that it reads and is not giving up, as far as it knows. */
  Set<String> owned() {
    return revoking ? Set.of() : cursors.keySet();
  }

  void giveUp(List<Grant> grants) {
    instance.host.after(0, () -> revoke(grants));
  }

  private void revoke(List<Grant> grants) {
    Map<String, Cursor> leaving = new TreeMap<>(cursors);
    leaving.values().removeIf(cursor -> !grants.contains(cursor.grant));
    if (revoking || leaving.isEmpty() || closed || instance.closing) {
      return;
    }
    world.simulation.count("revocation");
    world.simulation.note(() -> instance + " revokes " + leaving.keySet());
    revoking = true;
    assignments
        .revoke(leaving.keySet())
        .flatMap(last -> closed || instance.closing ? Mono.empty() : commit(last))
        .onErrorComplete()
        .doOnTerminate(
            () -> {
              revoking = false;
              cursors.keySet().removeAll(leaving.keySet());
              leaving.values().forEach(cursor -> world.group.moveOn(cursor.grant));
              wake();
            })
        .subscribe();
  }

  void findOutSoon() {
    instance.host.after(world.chance.between(0, 6_000), this::findOut);
  }

  private void findOut() {
    Map<String, Cursor> lost = new TreeMap<>(cursors);
    lost.values().removeIf(cursor -> world.group.isCurrent(cursor.grant));
    if (!lost.isEmpty() && !closed) {
      world.simulation.note(() -> instance + " loses " + lost.keySet());
      cursors.keySet().removeAll(lost.keySet());
      instance.lostPartitions = true;
      assignments.lose(lost.keySet());
      wake();
    }
  }

  @Override
  public Mono<Void> close() {
    closed = true;
    world.group.leave(this);
    return Mono.empty();
  }

  @Override
  public String toString() {
    return instance.toString();
  }
}
