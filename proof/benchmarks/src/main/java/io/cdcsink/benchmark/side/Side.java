package io.cdcsink.benchmark.side;

import io.cdcsink.benchmark.worker.Job;
import io.cdcsink.benchmark.worker.Worker;

/** cdcsink or a peer, in a JVM of its own. */
public interface Side extends AutoCloseable {
  String name();

  /** Whether the side is cdcsink, whose run does not count if it leaves a wrong row. */
  default boolean isOurs() {
    return name().equals(Worker.OURS);
  }

  /** The JVM of the job that was begun last. */
  Jvm jvm();

  void begin(Job job) throws Exception;

  /** Called once all is committed. Returns when the side has let go of the destination. */
  void end(Job job) throws Exception;

  @Override
  default void close() {
    jvm().close();
  }
}
