package io.cdcsink.internal.engine.progress;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Table;
import io.cdcsink.internal.engine.runtime.Loop;
import io.cdcsink.internal.marks.MarkStore;
import io.cdcsink.internal.migration.Notices;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;

/** Clears the notice of a migration once a backfill has sent its table to every copy again. */
public final class NoticeClearer {
  private static final Duration INTERVAL = Duration.ofSeconds(2);

  private final Notices notices;
  private final List<MarkStore> copies;
  private final Loop loop;
  private boolean isWaiting;

  public NoticeClearer(Notices notices, List<MarkKeeper> keepers, Loop loop) {
    this.notices = notices;
    this.loop = loop;
    copies =
        keepers.stream()
            .map(MarkKeeper::store)
            .filter(store -> !MarkStore.isOnceOnly(store.sink()))
            .toList();
  }

  /** Asks the sinks from time to time, and only while there is a notice. */
  public void advance() {
    if (!isWaiting && !copies.isEmpty() && notices.hasAny()) {
      isWaiting = true;
      loop.call(
          () ->
              loop.within(
                  INTERVAL,
                  () ->
                      Flux.fromIterable(copies)
                          .concatMap(copy -> copy.backfills().tables())
                          .collectList()),
          filled -> {
            notices.clear((name, time) -> wasFilledSince(requireNonNull(filled), name, time));
            askAgainLater();
          },
          failure -> askAgainLater());
    }
  }

  private void askAgainLater() {
    loop.after(INTERVAL, () -> isWaiting = false);
  }

  private boolean wasFilledSince(List<Map<Table, Instant>> filled, String name, Instant time) {
    return filled.stream()
        .flatMap(tables -> tables.keySet().stream())
        .filter(table -> table.isCalled(name))
        .anyMatch(
            table ->
                IntStream.range(0, copies.size())
                    .filter(i -> copies.get(i).takes().test(table))
                    .allMatch(i -> filled.get(i).getOrDefault(table, Instant.EPOCH).isAfter(time)));
  }
}
