package io.cdcsink.sink;

/** Where a pipeline sends changes: a {@link Sink}, or a {@code Branch}. Implement {@link Sink}. */
public interface Output {}
