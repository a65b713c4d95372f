package io.cdcsink.documents.internal.render;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.cdcsink.documents.internal.state.Keys;
import io.cdcsink.documents.internal.state.View;
import io.cdcsink.documents.internal.store.Range;
import java.nio.ByteBuffer;
import java.util.List;

/** The pages that were rendered and not yet acknowledged, which a crash must not strand. */
public final class SentPages {
  private static final int AT_ONCE = 20;

  private SentPages() {}

  static void add(View view, List<String> roots) {
    var text = new StringBuilder();
    roots.forEach(root -> text.append(Keys.number(root.length())).append(root));
    view.put(view.keys.sent(view.facts.sequence), text.toString().getBytes(ISO_8859_1));
  }

  /** Makes the roots of some pages that end after this offset dirty, and says if there were any. */
  static boolean takeBack(View view, long offset) {
    List<String> pages = view.keys(view.keys.sent().after(view.keys.sent(offset)), AT_ONCE);
    view.forEach(
        pages,
        (i, stored) -> {
          ByteBuffer roots = ByteBuffer.wrap(requireNonNull(stored));
          while (roots.hasRemaining()) {
            byte[] root = new byte[roots.getShort()];
            roots.get(root);
            view.markDirty(new String(root, ISO_8859_1));
          }
          view.put(pages.get(i), null);
        });
    return !pages.isEmpty();
  }

  /** Forgets the pages that every sink has finished. */
  public static void acknowledge(View view, long offset) {
    view.keys(upTo(view, offset), Integer.MAX_VALUE).forEach(page -> view.put(page, null));
  }

  /** Whether a page that ends by this offset is not acknowledged. */
  public static boolean anyUpTo(View view, long offset) {
    return !view.keys(upTo(view, offset), 1).isEmpty();
  }

  private static Range upTo(View view, long offset) {
    return new Range(view.keys.sent().from(), view.keys.sent(offset + 1));
  }
}
