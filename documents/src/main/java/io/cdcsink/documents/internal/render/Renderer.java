package io.cdcsink.documents.internal.render;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.documents.internal.definition.Limits;
import io.cdcsink.documents.internal.definition.Part;
import io.cdcsink.documents.internal.state.Keys;
import io.cdcsink.documents.internal.state.View;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One owner's rendering. Each step is one transaction, so a higher version has newer rows. */
public final class Renderer {
  /** A row's replacement can arrive before its removal, so several matches get time to pass. */
  private static final long AMBIGUITY_MILLIS = 5_000;

  private static final int MAX_AMBIGUOUS = 100;

  /**
   * While dirty roots fill the pages, more are looked for only after this many pages. That is more
   * than one look can find, so a large fan-out cannot keep ahead of the roots that wait behind it.
   */
  private static final int PAGES_BETWEEN_EXPANSIONS = 8;

  private final Limits limits;
  private final Expander expander;
  private final Rotation dirty = new Rotation();
  private final Map<String, Long> ambiguousSince = new HashMap<>();
  private int pageSize;
  private int takenSinceExpansion;

  /**
   * What a step did.
   *
   * @param end the offset after the documents; -1 while earlier pages are being taken back
   * @param isBusy whether the next step may find more to do at once
   */
  public record Step(List<Rendered> documents, long end, boolean isBusy) {}

  /** A document and its offset. With a {@code failure}, its change is empty. */
  public record Rendered(Change change, long offset, @Nullable String failure) {}

  public Renderer(Limits limits) {
    this.limits = limits;
    expander = new Expander(limits.page());
    pageSize = limits.page();
  }

  /** Work that comes before any rendering, and goes on while that is held; null if none is left. */
  public @Nullable Step prepare(View view, long handedOut) {
    if (SentPages.takeBack(view, handedOut)) {
      return new Step(List.of(), -1, true);
    }
    return Sweeps.relink(view, 4 * limits.page())
        ? new Step(List.of(), view.facts.sequence, true)
        : null;
  }

  /** {@code isFinal} says that no more changes will come. */
  public Step render(View view, long now, boolean isFinal) {
    boolean isBusy = Sweeps.removeOutdated(view, 4 * limits.page());
    List<String> keys = dirty.peek(view, view.keys.dirty(), pageSize);
    takenSinceExpansion += keys.size();
    if (keys.size() < pageSize || takenSinceExpansion >= PAGES_BETWEEN_EXPANSIONS * limits.page()) {
      takenSinceExpansion = 0;
      isBusy |= Sweeps.markRoots(view, Math.max(pageSize - keys.size(), 1 + pageSize / 2));
      isBusy |= expander.expand(view);
      // Those that were dirty before keep their turn.
      keys =
          Stream.concat(keys.stream(), dirty.peek(view, view.keys.dirty(), pageSize).stream())
              .distinct()
              .limit(pageSize)
              .toList();
    }
    int prefix = view.keys.dirty().length();
    List<Loader.Loaded> loaded =
        load(view, keys.stream().map(key -> key.substring(prefix)).toList());
    List<Rendered> documents = new ArrayList<>();
    List<String> sent = new ArrayList<>();
    for (Loader.Loaded document : loaded) {
      dirty.moveTo(view.keys.dirty() + document.root());
      if (isFinal || !waits(document, now)) {
        isBusy = true;
        ambiguousSince.remove(document.root());
        view.put(view.keys.dirty() + document.root(), null);
        if (document.key() != null) {
          view.put(view.keys.rendered() + document.root(), Keys.bytes(view.facts.sequence));
          long offset = view.facts.sequence++;
          documents.add(
              toChange(
                  document, limits, DocumentVersions.of(view.facts.term, offset), offset, now));
          sent.add(document.root());
        }
      }
    }
    if (!sent.isEmpty()) {
      SentPages.add(view, sent);
    }
    return new Step(documents, view.facts.sequence, isBusy);
  }

  private List<Loader.Loaded> load(View view, List<String> roots) {
    List<Loader.Loaded> loaded = Loader.loadFirst(view, limits, roots);
    pageSize =
        loaded.size() < roots.size()
            ? loaded.size()
            : Math.min(limits.page(), pageSize + 1 + pageSize / 4);
    return loaded;
  }

  private boolean waits(Loader.Loaded document, long now) {
    if (document.row() == null || document.row().ambiguous() == null) {
      return false;
    }
    if (ambiguousSince.size() < MAX_AMBIGUOUS) {
      ambiguousSince.putIfAbsent(document.root(), now);
    }
    Long since = ambiguousSince.get(document.root());
    return since != null && now - since < AMBIGUITY_MILLIS;
  }

  static Rendered toChange(
      Loader.Loaded document, Limits limits, Version version, long offset, long now) {
    DocumentRow row = document.row();
    String failure = null;
    if (document.isTooLarge()) {
      failure =
          "the document is larger than the limit of %d bytes. Keep fewer columns or rows in it, or raise maxDocumentBytes"
              .formatted(limits.documentBytes());
    } else if (row != null && row.ambiguous() != null) {
      Part part = requireNonNull(row.ambiguous());
      failure =
          "several rows of %s match in %s, which holds one. Set many, or join on columns that are unique"
              .formatted(part.table, part.path());
    }
    Operation operation = row == null && failure == null ? Operation.DELETE : Operation.UPDATE;
    Change change =
        Change.builder(Table.named(document.name()), operation, version)
            .key(requireNonNull(document.key()))
            .after(failure == null ? row : Row.empty())
            .sourceTime(Instant.ofEpochMilli(now))
            .build();
    return new Rendered(change, offset, failure);
  }
}
