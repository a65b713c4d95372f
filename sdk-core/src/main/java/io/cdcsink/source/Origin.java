package io.cdcsink.source;

/**
 * Which log a record is in, and when it was written there. Offsets of two logs have no order, so
 * the time is what orders a key's records once the key has moved from one log to another.
 *
 * @param log names a run of offsets, such as one partition of a topic with one id
 * @param writtenAt in milliseconds since 1970
 * @param latest the latest {@code writtenAt} of this record and those before it in its log
 */
public record Origin(String log, long writtenAt, long latest) {

  /** As a source gives it. The pipeline works out {@link #latest()}. */
  public static Origin of(String log, long writtenAt) {
    long time = Math.max(writtenAt, 0);
    return new Origin(log, time, time);
  }
}
