package io.cdcsink.differential.stream;

/** A stream and the pipeline that reads it. Each method may throw {@link Pipelines.Stopped}. */
public interface Feed extends AutoCloseable {

  /** Starts reading the source, unless it is being read. The first start takes the snapshot. */
  void start();

  /** Ends the reading at some point, and may leave work to be done again. */
  void interrupt();

  /** Brings the copies up to all that the source has committed. Nothing older is read again. */
  void catchUp();

  @Override
  void close();
}
