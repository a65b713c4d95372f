package io.cdcsink.documents.internal.render;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.cdcsink.change.Key;
import io.cdcsink.change.Version;
import io.cdcsink.documents.internal.definition.Limits;
import io.cdcsink.documents.internal.definition.Part;
import io.cdcsink.documents.internal.state.Keys;
import io.cdcsink.documents.internal.state.View;
import io.cdcsink.documents.internal.store.Range;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Joins one kind of document for a tool. It writes nothing, so a run loses no dirty root. */
public record Joiner(Part root, Limits limits) {
  private static final int MAX_COUNTED = 10_000_000;

  /**
   * The documents of the roots that exist.
   *
   * @param next null after the last page, and for a look-up
   */
  public record Joined(List<Renderer.Rendered> documents, Version version, @Nullable String next) {}

  /** Links a page of rows for a changed definition, and says whether any were left. */
  public static boolean relink(View view, Limits limits) {
    return Sweeps.relink(view, 4 * limits.page());
  }

  /** With the deleted ones. */
  public long countRoots(View view) {
    return view.tableOf(root) < 0 ? 0 : view.count(List.of(Range.of(rows(view))), MAX_COUNTED);
  }

  private String rows(View view) {
    return Keys.rows(view.tableOf(root));
  }

  /** The next roots in the order of their keys. A page of deleted roots has no document. */
  public Joined page(View view, @Nullable String cursor, int maxRoots, long maxBytes, long now) {
    if (view.tableOf(root) < 0) {
      return joined(view, List.of(), null, now);
    }
    String rows = rows(view);
    Range left =
        cursor == null
            ? Range.of(rows)
            : Range.of(rows).after(rows + new String(HexFormat.of().parseHex(cursor), ISO_8859_1));
    List<String> roots =
        view.keys(left, maxRoots).stream()
            .map(key -> Keys.root(root, key.substring(rows.length())))
            .toList();
    List<Loader.Loaded> loaded = new ArrayList<>();
    long bytes = 0;
    for (Loader.Loaded document : loadFirst(view, roots)) {
      if (bytes < maxBytes) {
        loaded.add(document);
        bytes += document.row() == null ? 0 : document.row().size();
      }
    }
    boolean isLast = roots.size() < maxRoots && loaded.size() == roots.size();
    return joined(view, loaded, isLast ? null : cursorAfter(loaded.get(loaded.size() - 1)), now);
  }

  private static String cursorAfter(Loader.Loaded document) {
    return HexFormat.of().formatHex(Keys.afterNumber(document.root()).getBytes(ISO_8859_1));
  }

  public Joined lookUp(View view, Collection<Key> keys, long now) {
    List<String> roots =
        keys.stream().map(key -> Keys.root(root, Keys.token(key.id()))).distinct().toList();
    List<Loader.Loaded> loaded = new ArrayList<>();
    while (loaded.size() < roots.size()) {
      loaded.addAll(loadFirst(view, roots.subList(loaded.size(), roots.size())));
    }
    return joined(view, loaded, null, now);
  }

  private List<Loader.Loaded> loadFirst(View view, List<String> roots) {
    return Loader.loadFirst(view, limits, roots);
  }

  private Joined joined(View view, List<Loader.Loaded> loaded, @Nullable String next, long now) {
    Version version = DocumentVersions.now(view.facts);
    return new Joined(
        loaded.stream()
            .filter(document -> document.row() != null || document.isTooLarge())
            .map(document -> Renderer.toChange(document, limits, version, view.facts.sequence, now))
            .toList(),
        version,
        next);
  }
}
