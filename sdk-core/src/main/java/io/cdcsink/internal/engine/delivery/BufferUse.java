package io.cdcsink.internal.engine.delivery;

/**
 * The contents of one sink's buffer at one moment.
 *
 * @param replaced the changes that wait only for a newer one; they are not among the records
 * @param fullness by the nearer of the two limits: 1 is full
 */
public record BufferUse(long records, long replaced, long bytes, double fullness) {
  public static final BufferUse EMPTY = new BufferUse(0, 0, 0, 0);
}
