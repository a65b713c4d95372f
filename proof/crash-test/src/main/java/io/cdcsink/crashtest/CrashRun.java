package io.cdcsink.crashtest;

import io.cdcsink.crashtest.check.Checker;
import io.cdcsink.crashtest.check.Copy;
import io.cdcsink.crashtest.check.Findings;
import io.cdcsink.crashtest.check.History;
import io.cdcsink.crashtest.check.JoinedItems;
import io.cdcsink.crashtest.check.Violation;
import io.cdcsink.crashtest.harness.ConsumerProcess;
import io.cdcsink.crashtest.harness.Generator;
import io.cdcsink.crashtest.harness.Group;
import io.cdcsink.crashtest.harness.Servers;
import io.cdcsink.crashtest.harness.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** One run: a slice of the history and a fault in turn, then the check. */
final class CrashRun implements AutoCloseable {
  private static final Duration SLICE_TIME = Duration.ofSeconds(2);

  private final Findings findings = new Findings();
  private final long began = System.nanoTime();
  private final Servers servers;
  private final History history;
  private final long seed;
  private final Group group;
  private final Generator generator;
  private final List<ConsumerProcess> consumers;

  /**
   * What a run did and found.
   *
   * @param records the changes, with their repeats and compaction markers
   * @param watched by copy, how many times the watcher read a key
   */
  record Result(long records, Map<String, Long> watched, Findings findings) {}

  CrashRun(Servers servers, History history, int consumerCount, long seed, Path logs)
      throws IOException {
    this.servers = servers;
    this.history = history;
    this.seed = seed;
    Files.createDirectories(logs);
    group = new Group(servers.kafka);
    generator = new Generator(history, seed, servers.kafka);
    consumers =
        IntStream.range(0, consumerCount)
            .mapToObj(number -> new ConsumerProcess(number, servers, logs, findings))
            .toList();
  }

  Result run(List<Fault> faults) throws Exception {
    consumers.forEach(ConsumerProcess::start);
    var watchers = new Watchers(servers.copies(), history, generator, group, findings);
    JoinedItems documents = null;
    try (watchers) {
      injectAll(faults, watchers);
      generator.publishTo(history.changes(), Duration.ZERO);
      awaitAllCommitted();
      if (servers.hasDocuments()) {
        documents = new JoinedItems(history, servers.database);
        awaitDocuments(documents);
      }
      for (ConsumerProcess consumer : consumers) {
        consumer.stop();
      }
    } catch (Waits.Stuck stuck) {
      findings.add(Violation.STOPPED, String.valueOf(stuck.getMessage()));
    }
    say("checking");
    var checker = new Checker(history, findings);
    for (Map.Entry<String, Copy> copy : servers.copies().entrySet()) {
      checker.checkCopy(copy.getKey(), copy.getValue());
    }
    checker.checkCounter(servers.database);
    if (documents != null) {
      documents.differences().forEach(difference -> findings.add(Violation.WRONG, difference));
    }
    say("done");
    return new Result(generator.records(), watchers.reads(), findings);
  }

  private void injectAll(List<Fault> faults, Watchers watchers)
      throws IOException, InterruptedException {
    var injector = new Injector(servers, group, consumers, watchers::elasticsearchWasKilled);
    var random = new SplittableRandom(seed);
    long slice = history.changes() / (faults.size() + 1);
    generator.publishTo((int) slice, Duration.ZERO);
    for (int i = 0; i < faults.size(); i++) {
      awaitProgress(Math.max(1, slice / 2));
      say(
          "fault %d of %d: %s; %,d records wait; %s"
              .formatted(i + 1, faults.size(), faults.get(i), backlog(), findings));
      int last = (int) (slice * (i + 2));
      var begin = new CompletableFuture<Boolean>();
      CompletableFuture<Void> published =
          begin.thenRunAsync(() -> generator.publishTo(last, SLICE_TIME));
      String damaged = faults.get(i).damagedCopy;
      if (damaged != null || faults.get(i) == Fault.CHANGE_PIPELINE) {
        awaitAllCommitted(); // so that every partition has a checkpoint, and rows behind it
      }
      if (damaged != null) {
        watchers.setRefilling(damaged, true);
      }
      injector.inject(faults.get(i), random.split(), () -> begin.complete(true));
      published.join();
      if (damaged != null) {
        // No checkpoint may pass a record from after the loss until its partition is refilled.
        generator.repeatInEachPartition();
        awaitAllCommitted();
        watchers.setRefilling(damaged, false);
      }
    }
  }

  /**
   * A checkpoint passes a change once the state has it, which is before its documents are written.
   */
  private static void awaitDocuments(JoinedItems documents) {
    Waits.until("the documents to equal the join", () -> documents.differences().isEmpty());
  }

  private void awaitAllCommitted() {
    while (backlog() > 0) {
      awaitProgress(1);
    }
  }

  /** Work must resume by itself: until so many more records are committed, or all are. */
  private void awaitProgress(long records) {
    long wanted = Math.max(0, backlog() - records);
    Waits.until("work to resume", () -> backlog() <= wanted);
  }

  private long backlog() {
    return generator.records() - LongStream.of(group.committed()).sum();
  }

  private void say(String what) {
    System.err.printf(
        "%tT %5d s  %s%n",
        LocalTime.now(ZoneId.systemDefault()),
        Duration.ofNanos(System.nanoTime() - began).toSeconds(),
        what);
  }

  @Override
  public void close() {
    consumers.forEach(ConsumerProcess::close);
    generator.close();
    group.close();
  }
}
