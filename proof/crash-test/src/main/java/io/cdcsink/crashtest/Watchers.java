package io.cdcsink.crashtest;

import static java.util.Objects.requireNonNull;

import io.cdcsink.crashtest.check.Copy;
import io.cdcsink.crashtest.check.Findings;
import io.cdcsink.crashtest.check.History;
import io.cdcsink.crashtest.check.Watcher;
import io.cdcsink.crashtest.harness.Generator;
import io.cdcsink.crashtest.harness.Group;
import io.cdcsink.crashtest.harness.Waits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** Runs a {@link Watcher} for each copy, and follows the checkpoints for them. */
final class Watchers implements AutoCloseable {
  private static final int PAUSE_MILLIS = 400;

  private final Map<String, Watcher> watchers = new TreeMap<>();
  private final List<CompletableFuture<Void>> loops = new ArrayList<>();

  /** The furthest that each partition's checkpoint has been, even if it was deleted since. */
  private volatile long[] furthest = new long[Group.PARTITIONS];

  private volatile boolean closed;

  Watchers(
      Map<String, Copy> copies,
      History history,
      Generator generator,
      Group group,
      Findings findings) {
    repeat(
        () -> {
          long[] now = group.committed();
          Arrays.setAll(now, partition -> Math.max(now[partition], furthest[partition]));
          furthest = now;
        });
    copies.forEach(
        (name, copy) -> {
          var watcher = new Watcher(name, copy, history, findings);
          watchers.put(name, watcher);
          repeat(() -> watcher.look(generator.passedBy(furthest)));
        });
  }

  private void repeat(Runnable step) {
    loops.add(
        CompletableFuture.runAsync(
            () -> {
              while (!closed) {
                step.run();
                Waits.pause(PAUSE_MILLIS);
              }
            },
            loop -> Waits.inBackground("watcher", loop)));
  }

  /** Its real-time reads show writes that are not in its log on disk yet. */
  void elasticsearchWasKilled() {
    requireNonNull(watchers.get("Elasticsearch")).forgetUnacknowledged();
  }

  void setRefilling(String copy, boolean value) {
    requireNonNull(watchers.get(copy)).setRefilling(value);
  }

  /** By copy. */
  Map<String, Long> reads() {
    Map<String, Long> reads = new TreeMap<>();
    watchers.forEach((name, watcher) -> reads.put(name, watcher.reads()));
    return reads;
  }

  /** Fails if a watcher did, since it has then missed a part of the run. */
  @Override
  public void close() {
    closed = true;
    loops.forEach(CompletableFuture::join);
  }
}
