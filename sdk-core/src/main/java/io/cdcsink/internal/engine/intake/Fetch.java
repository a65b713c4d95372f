package io.cdcsink.internal.engine.intake;

import io.cdcsink.change.Operation;
import io.cdcsink.internal.engine.delivery.Footprint;
import io.cdcsink.internal.engine.runtime.Loop;
import io.cdcsink.source.Page;
import io.cdcsink.source.SourceRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** One answer of the source, from its arrival until its pages are dispatched. */
final class Fetch {
  /** Fewer records than this are decoded sooner than another thread could be woken. */
  private static final int RECORDS_FOR_A_WORKER = 16;

  private static final int SMALL_ANSWER = 100;

  private final List<FetchedPage> pages = new ArrayList<>();
  private int records;
  private long bytes;
  private long unread;

  /** A page, with the owner that its partition had when the page arrived. */
  static final class FetchedPage {
    final Page page;
    final Partitions.Owned owner;
    final List<DecodeResult> results;
    Map<String, String> formatState = Map.of();

    private FetchedPage(Page page, Partitions.Owned owner) {
      this.page = page;
      this.owner = owner;
      results = new ArrayList<>(page.records().size());
    }

    private void decode() {
      for (SourceRecord record : page.records()) {
        owner.decoder().decode(record, results);
      }
      formatState = owner.decoder().state();
    }
  }

  Fetch(List<Page> answer, Partitions partitions, Map<String, Long> endOffsets) {
    for (Page page : answer) {
      Partitions.Owned owner = partitions.get(page.partition());
      if (owner != null) {
        pages.add(new FetchedPage(page, owner));
        records += page.records().size();
        bytes += Footprint.of(page.records());
        unread =
            Math.max(unread, endOffsets.getOrDefault(page.partition(), 0L) - page.next().offset());
      }
    }
  }

  /**
   * Leaves out the pages of partitions that have been given up since, whose next owner reads them.
   */
  List<FetchedPage> pages() {
    return pages.stream().filter(fetched -> !fetched.owner.ledger().isDropped()).toList();
  }

  /**
   * The source time of the last change; null within a snapshot, whose rows all have a recent time.
   * For changes with no time, it is now if the answer is too small to be part of a backlog.
   */
  @Nullable Instant readUpTo(Instant now) {
    List<DecodeResult> last = pages.isEmpty() ? List.of() : pages.get(pages.size() - 1).results;
    for (int i = last.size() - 1; i >= 0; i--) {
      if (last.get(i) instanceof DecodeResult.Ready ready) {
        Instant time = ready.change().sourceTime();
        return ready.change().operation() == Operation.SNAPSHOT
            ? null
            : time == null && records < SMALL_ANSWER ? now : time;
      }
    }
    return null;
  }

  int records() {
    return records;
  }

  long bytes() {
    return bytes;
  }

  /** At least this many records lie behind the answer, as far as the source knows its ends. */
  long unread() {
    return unread;
  }

  /** Fetches the decoders' inputs, such as schemas. */
  Mono<Void> prepare() {
    return Mono.when(
        pages().stream().map(p -> p.owner.decoder().prepare(p.page.records())).toList());
  }

  /** Decodes the partitions side by side, and each partition's pages in order. */
  Mono<Void> decode(Scheduler workers) {
    Scheduler scheduler = records < RECORDS_FOR_A_WORKER ? Schedulers.immediate() : workers;
    Map<String, List<FetchedPage>> byPartition =
        pages().stream()
            .collect(
                Collectors.groupingBy(
                    p -> p.page.partition(), LinkedHashMap::new, Collectors.toList()));
    return Mono.when(
        byPartition.values().stream()
            .map(own -> decodeInOrder(own).subscribeOn(scheduler))
            .toList());
  }

  private static Mono<Void> decodeInOrder(List<FetchedPage> pages) {
    return Loop.safely(() -> Mono.fromRunnable(() -> pages.forEach(FetchedPage::decode)));
  }
}
