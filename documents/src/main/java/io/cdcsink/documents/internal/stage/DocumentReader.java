package io.cdcsink.documents.internal.stage;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.documents.internal.render.Renderer;
import io.cdcsink.documents.internal.render.SentPages;
import io.cdcsink.documents.internal.render.Waiting;
import io.cdcsink.documents.internal.state.Facts;
import io.cdcsink.documents.internal.state.State;
import io.cdcsink.documents.internal.state.View;
import io.cdcsink.internal.engine.plan.FirstStage.Phase;
import io.cdcsink.internal.engine.plan.FirstStage.Progress;
import io.cdcsink.source.Assignments;
import io.cdcsink.source.Page;
import io.cdcsink.source.Partition;
import io.cdcsink.source.SourceReader;
import io.cdcsink.source.SourceRecord;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/** Renders a page for each read. Of the instances that share a state, one renders at a time. */
final class DocumentReader implements SourceReader {
  private static final long LEASE_MILLIS = 10_000;
  private static final Duration ENDING_POLL = Duration.ofMillis(25);
  private static final Duration HELD_POLL = Duration.ofMillis(100);
  private static final Duration IDLE_POLL = Duration.ofMillis(250);
  private static final Duration COUNT_INTERVAL = Duration.ofSeconds(1);
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  private final DocumentSource source;
  private final Assignments assignments;
  private final String id;
  private final State.Handle handle;
  private final Renderer renderer;
  private final BacklogHold backlog;
  private final Disposable counting;
  private volatile boolean isAssigned;
  private volatile long end;

  /** The offset up to which the engine has been given every page; -1 before the first. */
  private volatile long handedOut = -1;

  /** Where the sinks stand, until a transaction has acted on it; -1 if they have nothing. */
  private volatile @Nullable Long resumedAt;

  private volatile Mono<?> pause = Mono.empty();

  /**
   * What a transaction found.
   *
   * @param step null unless this reader renders
   * @param isDrained whether no document waits for anyone
   */
  private record Turn(
      boolean isOwner, Renderer.@Nullable Step step, boolean isHeld, boolean isDrained) {}

  DocumentReader(DocumentSource source, Assignments assignments, String id) {
    this.source = source;
    this.assignments = assignments;
    this.id = id;
    handle = source.state.handle();
    renderer = new Renderer(source.limits);
    backlog = new BacklogHold(source.limits);
    // Apart from reading, which pauses while a sink is down.
    counting =
        Mono.delay(COUNT_INTERVAL, source.clock)
            .filter(tick -> isAssigned)
            .flatMap(
                tick -> source.state.transact(view -> view.facts.sequence + Waiting.count(view)))
            .onErrorComplete()
            .repeat()
            .subscribe(counted -> end = counted);
  }

  @Override
  public Mono<List<Page>> read(Set<String> paused) {
    return handle
        .open()
        .then(Mono.defer(() -> pause))
        .then(source.first.progress())
        .flatMap(this::read);
  }

  private Mono<List<Page>> read(Progress progress) {
    boolean hasEnded = progress.phase() != Phase.RUNNING;
    if (progress.ends() == null) {
      pause = waitFor(HELD_POLL, source.first.ended());
      return hasEnded ? Mono.empty() : Mono.just(List.of());
    }
    source.catchUp.refusePartialAssignment(progress, source.now());
    Mono<Void> nextWrite = source.nextWrite();
    boolean begins = source.catchUp.isDue(progress);
    // A refused document can bring more work, so the source ends only after the sinks' answers.
    boolean wasDelivered = source.hasFinished.test(handedOut);
    return source
        .state
        .transact(view -> turn(view, progress, begins))
        .timeout(TIMEOUT, source.clock)
        .doOnNext(
            turn -> {
              if (begins) {
                source.catchUp.begun(progress);
              }
            })
        .flatMap(
            turn ->
                turn.isOwner && !isAssigned
                    ? takeOn()
                    : answer(turn, progress.phase(), nextWrite, wasDelivered));
  }

  private Mono<List<Page>> answer(
      Turn turn, Phase phase, Mono<Void> nextWrite, boolean wasDelivered) {
    Renderer.Step step = turn.step;
    boolean isBusy = step != null && step.isBusy();
    if (isBusy) {
      pause = Mono.empty();
    } else if (phase != Phase.RUNNING) {
      pause = waitFor(turn.isOwner ? ENDING_POLL : IDLE_POLL, Mono.never());
    } else if (turn.isHeld || !turn.isOwner) {
      pause = waitFor(turn.isOwner ? HELD_POLL : IDLE_POLL, source.first.ended());
    } else {
      pause = waitFor(IDLE_POLL, nextWrite.or(source.first.ended()));
    }
    List<Page> pages = step == null ? giveUp() : pagesOf(step, turn.isDrained);
    boolean isOver =
        phase == Phase.STOPPED
            ? !isBusy
            : phase == Phase.READ_ALL && turn.isDrained && wasDelivered;
    return isOver && pages.isEmpty() ? Mono.empty() : Mono.just(pages);
  }

  private Mono<?> waitFor(Duration longest, Mono<Void> news) {
    return Mono.firstWithSignal(news, Mono.delay(longest, source.clock));
  }

  private Turn turn(View view, Progress progress, boolean begins) {
    long now = source.now();
    Facts facts = view.facts;
    if (begins) {
      CatchUpHold.begin(facts, progress, now);
    }
    boolean isCaughtUp = source.catchUp.isOver(facts, progress);
    if (!claim(facts, now)) {
      return new Turn(
          false,
          null,
          !isCaughtUp,
          Waiting.isEmpty(view) && !SentPages.anyUpTo(view, facts.sequence));
    } else if (!isAssigned) {
      return new Turn(true, null, false, false);
    }
    resume(view);
    Renderer.Step step = renderer.prepare(view, Math.max(0, handedOut));
    if (step != null) {
      return new Turn(true, step, false, false);
    }
    boolean isRunning = progress.phase() == Phase.RUNNING;
    if (!isCaughtUp || (isRunning && backlog.holds(progress.backlog(), now))) {
      return new Turn(true, new Renderer.Step(List.of(), facts.sequence, false), true, false);
    }
    step = renderer.render(view, now, progress.phase() == Phase.READ_ALL);
    boolean isDrained = Waiting.isEmpty(view);
    if (isDrained) {
      backlog.drained();
      facts.commitsWhenDrained = step.isBusy() ? facts.commits + 1 : facts.commitsWhenDrained;
    }
    return new Turn(true, step, false, isDrained && !step.isBusy());
  }

  /** Takes or renews the lease. A reader that has lost it must first give its partition up. */
  private boolean claim(Facts facts, long now) {
    boolean isOwn = facts.owner.equals(id);
    if (!isOwn && (isAssigned || (source.hasOwned.get() && now < facts.ownedUntil))) {
      return false;
    }
    if (!isOwn || facts.ownedUntil - now < LEASE_MILLIS / 2) {
      facts.owner = id;
      facts.ownedUntil = now + LEASE_MILLIS;
    }
    return true;
  }

  private Mono<List<Page>> takeOn() {
    source.hasOwned.set(true);
    pause = Mono.empty();
    return assignments
        .assign(List.of(new Partition(DocumentSource.PARTITION, "", null, 0)))
        .map(
            starts -> {
              resumedAt = starts.getOrDefault(DocumentSource.PARTITION, Position.at(-1)).offset();
              handedOut = -1;
              isAssigned = true;
              return List.of();
            });
  }

  /** Acknowledged pages are gone, so a sink that stands before them needs every document. */
  private void resume(View view) {
    Long position = resumedAt;
    if (position != null) {
      Checkpoint acknowledged = StateCheckpoints.stored(view);
      if (acknowledged == null || position < acknowledged.position().offset()) {
        view.facts.renderAll();
      }
    }
  }

  private List<Page> giveUp() {
    if (isAssigned) {
      isAssigned = false;
      assignments.lose(Set.of(DocumentSource.PARTITION));
    }
    return List.of();
  }

  private List<Page> pagesOf(Renderer.Step step, boolean isDrained) {
    resumedAt = null;
    if (step.end() < 0) {
      return List.of();
    }
    end = isDrained ? step.end() : Math.max(end, step.end());
    boolean hasMoved = step.end() != handedOut;
    handedOut = step.end();
    List<SourceRecord> records =
        step.documents().stream().<SourceRecord>map(DocumentRecord::new).toList();
    return hasMoved
        ? List.of(new Page(DocumentSource.PARTITION, records, Position.at(step.end())))
        : List.of();
  }

  @Override
  public Map<String, Long> endOffsets() {
    return Map.of(DocumentSource.PARTITION, end);
  }

  @Override
  public Mono<Void> close() {
    counting.dispose();
    Mono<Void> release =
        source.state.update(
            view ->
                view.facts.ownedUntil = view.facts.owner.equals(id) ? 0 : view.facts.ownedUntil);
    return (source.hasOwned.get() ? release.onErrorComplete() : Mono.<Void>empty())
        .then(handle.close());
  }
}
