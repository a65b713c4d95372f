package io.cdcsink.deadletter;

import java.util.function.Consumer;

/**
 * The letters that a queue held at one moment, each as {@link DeadLetter#toJson()} wrote it. Every
 * method may block. Letters that come later are left alone.
 */
public interface Backlog extends AutoCloseable {

  /** Visits the letters, oldest first. */
  void forEach(Consumer<String> letters);

  /** Leaves only these in their place. If it is cut off, letters may be doubled but never lost. */
  void replaceBy(Iterable<String> kept);

  @Override
  default void close() {}
}
