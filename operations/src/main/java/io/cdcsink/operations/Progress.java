package io.cdcsink.operations;

/** Hears how long work is going, on the thread that does it and many times a second. */
@FunctionalInterface
public interface Progress {
  /** {@code done} counts the records, rows or letters that the step has got through. */
  void at(String step, long done);

  /** For a step that can estimate its {@code total}. Default: {@link #at(String, long)}. */
  default void at(String step, long done, long total) {
    at(step, done);
  }
}
