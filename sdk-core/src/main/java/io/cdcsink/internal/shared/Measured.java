package io.cdcsink.internal.shared;

/** A row that knows about how much heap it takes, so that it need not be decoded to be charged. */
public interface Measured {
  long heapBytes();
}
