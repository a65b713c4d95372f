package io.cdcsink.benchmark.side;

import io.cdcsink.benchmark.worker.Job;

/** One of those that are compared. It keeps its JVM from run to run, and so stays warm. */
public interface Side {
  String name();

  /** Whether it is cdcsink, whose run does not count if it leaves a wrong row. */
  boolean isOurs();

  Jvm jvm();

  void begin(Job job) throws Exception;

  /** Called once all is committed. Returns when the side has let go of the destination. */
  void end(Job job) throws Exception;
}
