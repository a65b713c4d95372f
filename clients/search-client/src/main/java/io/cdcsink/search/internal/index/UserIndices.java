package io.cdcsink.search.internal.index;

import io.cdcsink.internal.shared.Sha256;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Remembers which targets the user created, since a deleted index cannot say so. Between runs they
 * are kept in a note: a format number, and a short digest of each name. Thread-safe.
 */
public final class UserIndices {
  private static final String FORMAT = "1";
  private static final String TOO_MANY = "*";
  private static final int DIGEST_CHARACTERS = 4;
  private static final int MAX_IN_NOTE = 24;
  private static final int MAX_REMEMBERED = 100_000;

  private final Map<String, Boolean> byDigest = new ConcurrentHashMap<>();
  private volatile boolean hasUnlisted;
  private volatile boolean suspectsUnlisted;

  public void see(IndexDescription index) {
    if (byDigest.size() >= MAX_REMEMBERED) {
      byDigest.clear();
      hasUnlisted = true;
    }
    byDigest.put(digest(index.target()), !index.canBeCreatedAgain());
  }

  public boolean contains(String target) {
    return byDigest.getOrDefault(digest(target), suspectsUnlisted);
  }

  /** Reads an earlier run's note, which does not override the indices that this run has seen. */
  public void restore(String note) {
    if (!note.startsWith(FORMAT)) {
      return;
    }
    if (note.endsWith(TOO_MANY)) {
      hasUnlisted = true;
    }
    for (int at = 1; at + DIGEST_CHARACTERS <= note.length(); at += DIGEST_CHARACTERS) {
      byDigest.putIfAbsent(note.substring(at, at + DIGEST_CHARACTERS), true);
    }
  }

  /** After a loss, a missing index may be one for which the note had no room. */
  public void restoreAfterLoss(String note) {
    restore(note);
    suspectsUnlisted = hasUnlisted;
  }

  public String note() {
    List<String> digests =
        byDigest.entrySet().stream()
            .filter(Map.Entry::getValue)
            .map(Map.Entry::getKey)
            .sorted()
            .toList();
    return FORMAT
        + String.join("", digests.subList(0, Math.min(digests.size(), MAX_IN_NOTE)))
        + (hasUnlisted || digests.size() > MAX_IN_NOTE ? TOO_MANY : "");
  }

  private static String digest(String target) {
    return Base64.getUrlEncoder().encodeToString(Sha256.of(target)).substring(0, DIGEST_CHARACTERS);
  }
}
