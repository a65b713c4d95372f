package io.cdcsink.documents.internal.state;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cdcsink.documents.internal.definition.Definition;
import io.cdcsink.documents.internal.definition.Part;
import io.cdcsink.documents.internal.store.Store;
import io.cdcsink.documents.internal.store.Transaction;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.FullNames;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;

/** One pipeline's state. Each transaction checks that it still fits this run. Thread-safe. */
public final class State {
  private static final Logger log = LoggerFactory.getLogger(State.class);

  private final Store store;
  private final String pipeline;
  private final Definition definition;
  private final String digest;
  private final Schemas schemas = new Schemas();
  private final AtomicLong commitsSeen = new AtomicLong();
  private final AtomicReference<@Nullable Parsed> lastFacts = new AtomicReference<>();
  private volatile boolean mayAdopt;
  private int users;
  private Mono<Void> lastUse = Mono.empty();

  /** The facts as a transaction left them. The next one takes them over if it reads that text. */
  private record Parsed(String text, Facts facts) {}

  private record Result<T>(@Nullable T value, long commits, boolean wentBack) {}

  public State(Store store, String pipeline, Definition definition) {
    this.store = store;
    this.pipeline = pipeline;
    this.definition = definition;
    digest =
        HexFormat.of()
            .formatHex(Keys.digest(definition.text().getBytes(UTF_8)).getBytes(ISO_8859_1));
  }

  /** One user's hold on the store, which is open while anyone holds it. */
  public final class Handle {
    private final AtomicBoolean held = new AtomicBoolean();

    public Mono<Void> open() {
      return Mono.defer(() -> acquire(!held.getAndSet(true)));
    }

    public Mono<Void> close() {
      return Mono.defer(() -> held.getAndSet(false) ? release() : Mono.empty());
    }
  }

  public Handle handle() {
    return new Handle();
  }

  /** Holds the store open for one piece of work. */
  public <T> Mono<T> whileOpen(Mono<T> work) {
    return Mono.usingWhen(
        Mono.fromSupplier(this::handle), handle -> handle.open().then(work), Handle::close);
  }

  private synchronized Mono<Void> acquire(boolean isNewUser) {
    if (isNewUser && users++ == 0) {
      commitsSeen.set(0);
      lastUse = lastUse.onErrorComplete().then(store.open()).then(update(view -> {})).cache();
    }
    return lastUse;
  }

  private synchronized Mono<Void> release() {
    if (--users > 0) {
      return Mono.empty();
    }
    lastUse = lastUse.onErrorComplete().then(store.close()).cache();
    return lastUse;
  }

  /** Lets the next transaction take on this definition in place of another. A tool may not. */
  public void beginRun() {
    mayAdopt = true;
  }

  public Store store() {
    return store;
  }

  public Mono<Void> update(Consumer<View> work) {
    return transact(
            view -> {
              work.accept(view);
              return true;
            })
        .then();
  }

  public <T> Mono<T> transact(Function<View, T> work) {
    return Mono.defer(
        () -> {
          long seen = commitsSeen.get();
          return store.transact(transaction -> run(transaction, seen, work)).map(this::committed);
        });
  }

  private <T> Result<T> run(Transaction transaction, long seen, Function<View, T> work) {
    byte[] stored = transaction.get(List.of(Keys.FACTS)).get(0);
    String before = stored == null ? "" : new String(stored, UTF_8);
    Parsed last = lastFacts.getAndSet(null);
    Facts facts =
        stored == null
            ? new Facts()
            : last != null && last.text.equals(before) ? last.facts : Facts.fromJson(before, store);
    boolean wentBack = facts.commits < seen;
    if (wentBack) {
      // The sinks may hold documents that were made of rows which the state has lost.
      facts.renderAll();
      facts.holdUntilNewEnds();
    }
    adopt(facts);
    var view = new View(transaction, facts, definition, schemas);
    T value = wentBack ? null : work.apply(view);
    String after = before;
    if (view.hasWritten() || !facts.toJson().equals(before)) {
      facts.commits++;
      after = facts.toJson();
      view.put(Keys.FACTS, after.getBytes(UTF_8));
      view.flush();
    }
    Result<T> result = new Result<>(value, facts.commits, wentBack);
    lastFacts.set(new Parsed(after, facts));
    return result;
  }

  private <T> T committed(Result<T> result) {
    mayAdopt = false;
    if (result.wentBack) {
      // No later transaction of this run may pass either.
      commitsSeen.set(Long.MAX_VALUE);
      throw new SetupException(
          store
              + " has lost writes while the pipeline ran, as in a restore. Start the pipeline again, and the log refills it");
    }
    commitsSeen.accumulateAndGet(result.commits, Math::max);
    return requireNonNull(result.value);
  }

  private void adopt(Facts facts) {
    boolean isNew = facts.definition.isEmpty();
    if (!isNew && !facts.pipeline.equals(pipeline)) {
      throw new SetupException(
          "%s belongs to pipeline %s. Give this pipeline a file of its own"
              .formatted(store, facts.pipeline));
    } else if (facts.definition.equals(digest)) {
      return;
    } else if (!isNew && !mayAdopt) {
      throw new SetupException(
          store
              + " was last run with other documents than these. Start the pipeline with the definition that it should have");
    }
    definition.roots().forEach(root -> keepRoot(root, facts));
    definition.parts().forEach(part -> View.numberOf(part.table, facts.tables));
    facts.pipeline = pipeline;
    facts.definition = digest;
    facts.generation++;
    facts.relinked = facts.tables.isEmpty() ? Facts.DONE : Facts.START;
    facts.renderAll();
    if (!isNew) {
      log.info("The documents' definition has changed, so all are rendered again");
    }
  }

  private static void keepRoot(Part root, Facts facts) {
    String old = facts.rootTables.put(root.name, root.table);
    if (old != null && !FullNames.same(old, root.table)) {
      throw new SetupException(
          ("the root of document %s was %s, and those documents would stay in the copies. Give the"
                  + " document a new name, or empty its copies and remove the state")
              .formatted(root.name, old));
    }
  }
}
