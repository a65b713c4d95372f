package io.cdcsink.documents.internal.render;

import io.cdcsink.change.Version;
import io.cdcsink.sink.Outcome;

/**
 * A document's version is the state's term, then the offset at which it was rendered. The highest
 * version among its rows would not do, since that falls when a child leaves.
 */
public final class DocumentVersions {
  private static final String SCHEME = "doc";

  private DocumentVersions() {}

  static Version of(long term, long offset) {
    return Version.of(SCHEME, term, offset);
  }

  /** The term of the document that refused another; -1 for any other outcome. */
  public static long refusingTerm(Outcome outcome) {
    return outcome instanceof Outcome.Stale stale && stale.guard().version().scheme().equals(SCHEME)
        ? stale.guard().version().parts()[0]
        : -1;
  }
}
