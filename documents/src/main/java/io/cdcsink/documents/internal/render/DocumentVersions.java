package io.cdcsink.documents.internal.render;

import io.cdcsink.change.Version;
import io.cdcsink.documents.internal.state.Facts;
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

  /**
   * For a tool, which takes no offset: above every document that has been rendered, and below the
   * next. The count of commits orders the reads of tools among themselves.
   */
  public static Version now(Facts facts) {
    return facts.sequence > 0
        ? of(facts.term, facts.sequence - 1).followedBy(facts.commits)
        : of(Math.max(0, facts.term - 1), Long.MAX_VALUE).followedBy(facts.commits);
  }

  /** The term of the document that refused another; -1 for any other outcome. */
  public static long refusingTerm(Outcome outcome) {
    return outcome instanceof Outcome.Stale stale && stale.guard().version().scheme().equals(SCHEME)
        ? stale.guard().version().parts()[0]
        : -1;
  }
}
