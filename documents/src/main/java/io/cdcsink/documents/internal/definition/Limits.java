package io.cdcsink.documents.internal.definition;

import java.time.Duration;

/**
 * The bounds of rendering. Only the first is a setting; the simulation makes the others small.
 *
 * @param page how many documents, links or rows one step takes on
 * @param backlog how many waiting records hold rendering back
 * @param longestHold for how long a backlog does
 */
public record Limits(long documentBytes, int page, int backlog, Duration longestHold) {
  public static final Limits DEFAULT = new Limits(4 << 20, 500, 2_000, Duration.ofSeconds(10));

  public Limits withDocumentBytes(long bytes) {
    if (bytes < 1 || bytes > 1 << 30) {
      throw new IllegalArgumentException("a document's largest size must be from 1 byte to 1 GiB");
    }
    return new Limits(bytes, page, backlog, longestHold);
  }
}
