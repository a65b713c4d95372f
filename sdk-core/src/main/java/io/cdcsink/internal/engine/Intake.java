package io.cdcsink.internal.engine;

import io.cdcsink.source.Page;
import io.cdcsink.source.SourceReader;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;

/** Reads pages while every sink has room, and hands them to the {@link Dispatcher} (G6). */
final class Intake {
  private static final Duration LONGEST_GAP_IN_BACKLOG = Duration.ofMillis(50);

  private final Context context;
  private final SourceReader reader;
  private final Partitions partitions;
  private final Dispatcher dispatcher;
  private final List<SinkBuffer> sinks;

  private Disposable read = () -> {};
  private Disposable preparing = () -> {};
  private Disposable backlog = Disposables.disposed();
  private boolean reading;
  private List<Page> arrived = List.of();
  private boolean answered;
  private boolean ended;
  private boolean stopped;
  private volatile Instant lastPoll;

  Intake(
      Context context,
      SourceReader reader,
      Partitions partitions,
      Dispatcher dispatcher,
      List<SinkBuffer> sinks) {
    this.context = context;
    this.reader = reader;
    this.partitions = partitions;
    this.dispatcher = dispatcher;
    this.sinks = sinks;
    lastPoll = context.loop().now();
  }

  boolean hasAnswered() {
    return answered;
  }

  Instant lastPoll() {
    return lastPoll;
  }

  boolean hasEnded() {
    return ended;
  }

  /** Whether the source is behind, as its answers show: they are large, and come at once. */
  boolean hasBacklog() {
    return !backlog.isDisposed() && !stopped;
  }

  /** What has arrived but is not dispatched is in no ledger, so it will be read again. */
  void stop() {
    stopped = true;
    preparing.dispose();
    arrived = List.of();
  }

  /** Also ends the read that is open, since its reader is about to be closed. */
  void abandon() {
    stop();
    read.dispose();
  }

  void advance() {
    if (stopped
        || ended
        || sinks.stream().anyMatch(SinkBuffer::isForgetting)
        || !sinks.stream().allMatch(SinkBuffer::hasRoom)
        || sinks.stream().noneMatch(SinkBuffer::wantsMore)) {
      return;
    }
    List<Page> pages = arrived;
    arrived = List.of();
    // First, so that the source fetches the next pages while these are decoded.
    if (!reading) {
      reading = true;
      read =
          context.persist(
              "the source", () -> stopped ? Mono.never() : reader.read(crowding()), this::onRead);
    }
    for (Page page : pages) {
      Partitions.Owned owned = partitions.get(page.partition());
      if (owned != null
          && !dispatcher.dispatch(page, owned.ledger(), owned.decoding(), context.loop().now())) {
        return;
      }
    }
  }

  private void onRead(@Nullable List<Page> pages) {
    answered = true;
    lastPoll = context.loop().now();
    partitions.markKeepers().forEach(MarkKeeper::sourceAnswered);
    backlog.dispose();
    if (pages == null) {
      ended = true;
      sinks.forEach(SinkBuffer::inputEnded);
      return;
    }
    if (stopped) {
      return;
    }
    int records = pages.stream().mapToInt(page -> page.records().size()).sum();
    if (sinks.stream().anyMatch(sink -> records * 4L > sink.delivery().batchRecords())) {
      backlog = context.loop().after(LONGEST_GAP_IN_BACKLOG, () -> backlog.dispose());
    }
    preparing =
        context.persist(
            "the format",
            () -> context.loop().within(Context.CALL_TIMEOUT, () -> prepare(pages)),
            prepared -> {
              reading = false;
              arrived = stopped ? List.of() : pages;
            });
  }

  private Mono<Void> prepare(List<Page> pages) {
    List<Mono<Void>> fetches = new ArrayList<>();
    for (Page page : pages) {
      Partitions.Owned owned = partitions.get(page.partition());
      if (owned != null) {
        fetches.add(owned.decoding().prepare(page.records()));
      }
    }
    return Mono.when(fetches);
  }

  /** The partitions whose waiting changes are filling a buffer, so that the others catch up. */
  private Set<String> crowding() {
    if (sinks.stream().noneMatch(SinkBuffer::isCrowdedByWaiting)) {
      return Set.of();
    }
    List<Ledger> ledgers = partitions.ledgers();
    int most = ledgers.stream().mapToInt(ledger -> ledger.waiting).max().orElse(0);
    Set<String> crowding =
        ledgers.stream()
            .filter(ledger -> ledger.waiting * 10L > most)
            .map(ledger -> ledger.partition)
            .collect(Collectors.toUnmodifiableSet());
    return crowding.size() == ledgers.size() ? Set.of() : crowding;
  }
}
